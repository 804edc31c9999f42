FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo install --locked --path app --root /usr/local

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 till \
    && install -d -o till /data
COPY --from=build /usr/local/bin/till /usr/local/bin/till

USER till
WORKDIR /data
# Till refuses this address unless TILL_TOKEN is set too.
ENV TILL_HOME=/data TILL_HOST=0.0.0.0 TILL_PORT=8501
VOLUME /data
EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s \
    CMD curl --fail --silent "http://127.0.0.1:$TILL_PORT/health" || exit 1
ENTRYPOINT ["till"]
CMD ["serve"]
