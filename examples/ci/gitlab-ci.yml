# Add to .gitlab-ci.yml, and set the CI/CD variable TF2ARGO_GIT to the URL of tf2argo's repository.
tf2argo:
  image: rust:1.95
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    OUT: gitops
    GIT_DEPTH: "0"
  cache:
    key: tf2argo-v0.1.0
    paths: [.tf2argo-install]
  script:
    - export PATH="$PWD/.tf2argo-install/bin:$PATH"
    - cargo install --locked --no-default-features --root .tf2argo-install --git "$TF2ARGO_GIT" --tag v0.1.0 tf2argo
    - tf2argo diff -o "$OUT" --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --format markdown > review.md
    - tf2argo check -o "$OUT"
    - tf2argo diff -o "$OUT" --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --fail-on dangerous
  artifacts:
    when: always
    expose_as: Cluster changes
    paths: [review.md]
