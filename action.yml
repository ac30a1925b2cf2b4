name: tf2argo
description: Checks that the charts are up to date, and shows what a pull request changes in the cluster
branding:
  icon: git-pull-request
  color: orange

inputs:
  out:
    description: The output directory, as given to `tf2argo convert -o`
    default: gitops
  base:
    description: The revision to compare with. The default needs a checkout with `fetch-depth` 2
    default: HEAD^1
  fail-on:
    description: "`dangerous` fails the job on a dangerous change, and `never` only shows it"
    default: dangerous
  review:
    description: "`false` only installs tf2argo, for the job's later steps"
    default: "true"
  comment:
    description: "`false` leaves the review in the job's summary alone"
    default: "true"
  token:
    description: The token to comment with. It needs the right to write to pull requests
    default: ${{ github.token }}
  author:
    description: The login that the token comments as
    default: github-actions[bot]
  version:
    description: The release to install, or `latest`. By default, the version of this action
    default: ""
  url:
    description: The repository whose releases are downloaded. By default, that of this action
    default: ""

outputs:
  review:
    description: The path of the review, in Markdown
    value: ${{ steps.review.outputs.review }}

runs:
  using: composite
  steps:
    - name: Install tf2argo
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_VERSION: ${{ inputs.version }}
      run: '"$GITHUB_ACTION_PATH/packaging/action/install.sh"'

    - name: Check and compare
      id: review
      if: inputs.review == 'true'
      shell: bash
      env:
        INPUT_OUT: ${{ inputs.out }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
      run: '"$GITHUB_ACTION_PATH/packaging/action/review.sh"'

    # A pull request from a fork, or from Dependabot, may not comment. It has the job's summary.
    - name: Comment
      if: >-
        !cancelled() && inputs.comment == 'true' && steps.review.outputs.review != ''
        && github.event.pull_request.head.repo.full_name == github.repository
        && github.actor != 'dependabot[bot]'
      shell: bash
      env:
        INPUT_OUT: ${{ inputs.out }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_AUTHOR: ${{ inputs.author }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        REVIEW: ${{ steps.review.outputs.review }}
      run: '"$GITHUB_ACTION_PATH/packaging/action/comment.sh"'
