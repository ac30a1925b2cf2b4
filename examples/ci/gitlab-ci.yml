# Add to .gitlab-ci.yml.
tf2argo:
  image: alpine:3.22
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    TF2ARGO_URL: https://github.com/OWNER/tf2argo
    TF2ARGO_TAG: TAG
    OUT: gitops
    GIT_DEPTH: "0"
  before_script:
    - apk add --no-cache curl git helm
    - curl -fsSL -o /tmp/install.sh "$TF2ARGO_URL/releases/download/$TF2ARGO_TAG/install.sh"
    - sh /tmp/install.sh "$TF2ARGO_URL" "$TF2ARGO_TAG" /usr/local/bin
  script:
    - tf2argo diff -o "$OUT" --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --format markdown > review.md
    - tf2argo check -o "$OUT"
    - tf2argo diff -o "$OUT" --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --fail-on dangerous
  artifacts:
    when: always
    expose_as: Cluster changes
    paths: [review.md]
