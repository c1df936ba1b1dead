{% if in_workspace %}# Build from the workspace's root: docker build -f PATH/TO/Dockerfile .
{% endif %}FROM rust:1-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --package {{ package }} --features oauth,redis

FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /src/target/release/{{ package }} /server
USER 65532:65532
# The server refuses this address until MCP_TOKENS or MCP_OAUTH_ISSUER is set.
# Set MCP_PUBLIC_URL too, so that it accepts its own host name.
ENV MCP_HTTP=0.0.0.0:8080 MCP_LOG_FORMAT=json
EXPOSE 8080
ENTRYPOINT ["/server"]
