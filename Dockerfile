FROM rust:1.95-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home safety-stack \
    && install --directory --owner safety-stack --mode 700 /data
COPY --from=build /source/target/release/safety-stack /usr/local/bin/
COPY LICENSE NOTICE /usr/share/doc/safety-stack/
USER 10001
ENV SAFETY_STACK_DATA_DIR=/data SAFETY_STACK_ENV=production
VOLUME /data
EXPOSE 8080
HEALTHCHECK --start-period=60s CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8080/ready"]
ENTRYPOINT ["safety-stack"]
CMD ["serve", "--listen", "0.0.0.0:8080"]
