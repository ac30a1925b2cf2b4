# An image of a released tf2argo, with git and Helm for `diff`.
#
#   docker build --build-arg URL=REPOSITORY_URL --build-arg VERSION=0.1.0 --tag tf2argo packaging
#   docker run --rm --user "$(id -u):$(id -g)" --volume "$PWD:/repository" tf2argo check -o gitops
FROM alpine:3.22 AS download
ARG URL
ARG VERSION=latest
RUN apk add --no-cache curl
COPY install.sh /install.sh
RUN sh /install.sh "$URL" "$VERSION" /usr/local/bin

FROM alpine:3.22
RUN apk add --no-cache git helm
COPY --from=download /usr/local/bin/tf2argo /usr/local/bin/tf2argo
# Helm needs a home that any user can write to.
ENV HOME=/tmp
USER 65532:65532
WORKDIR /repository
ENTRYPOINT ["tf2argo"]
