FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /image/eurekad .
# A new volume takes the owner of the folder that it covers. The root certificates are for HTTPS to other registries.
RUN mkdir -p /volumes/data /volumes/key /image/etc/ssl/certs /etc/ssl/certs && \
    find /etc/ssl/certs -name ca-certificates.crt -exec cp {} /image/etc/ssl/certs/ \;

FROM scratch
COPY --from=build /image/ /
COPY --from=build --chown=65532:65532 /volumes/ /
USER 65532:65532
ENV EUREKAD_HTTP=0.0.0.0:8761 EUREKAD_DATA_DIR=/data
EXPOSE 8761
ENTRYPOINT ["/eurekad"]
CMD ["serve"]
