# Guards an OpenAI-compatible API on port 8000, for clients on port 10000. docs/hosts/envoy.md explains each part.
admin:
  address: {socket_address: {address: 127.0.0.1, port_value: 9901}}

static_resources:
  listeners:
  - name: guarded
    address: {socket_address: {address: 127.0.0.1, port_value: 10000}}
    filter_chains:
    - filters:
      - name: envoy.filters.network.http_connection_manager
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
          stat_prefix: guarded
          # Longer than `proxy.timeout_ms`, so that the filter is the one to give up on a silent model.
          stream_idle_timeout: 660s
          route_config:
            virtual_hosts:
            - name: chat
              domains: ["*"]
              # It bounds answers too. Keep it above `limits.request_bytes` and `proxy.response_bytes`.
              request_body_buffer_limit: 83886080
              routes:
              - match: {prefix: /}
                route: {cluster: upstream, timeout: 0s, auto_host_rewrite: true}
          http_filters:
          - name: envoy.filters.http.wasm
            typed_config:
              "@type": type.googleapis.com/envoy.extensions.filters.http.wasm.v3.Wasm
              config:
                name: safety_stack
                # Lets the filter read a body while it holds the headers back. Without it, every request hangs.
                allow_on_headers_stop_iteration: true
                failure_policy: FAIL_RELOAD
                reload_config: {backoff: {base_interval: 0.2s}}
                configuration:
                  "@type": type.googleapis.com/google.protobuf.StringValue
                  value: |
                    {"clusters": {"server": "safety_stack",
                                  "guardian": "ollama", "tier1": "ollama", "tier2": "ollama", "embeddings": "ollama"}}
                vm_config:
                  runtime: envoy.wasm.runtime.v8
                  code: {local: {filename: safety-stack-envoy.wasm}}
                  environment_variables:
                    # Add the variables that hold your models' keys.
                    host_env_keys:
                    - SAFETY_STACK_BUNDLE
                    - SAFETY_STACK_ENV
                    - SAFETY_STACK_SERVER_URL
                    - SAFETY_STACK_TRUSTED_SERVER
                    - SAFETY_STACK_API_KEY
                    - SAFETY_STACK_CONTENT_KEY
                    - SAFETY_STACK_DECISIONS_PATH
                    - GUARDIAN_ENABLED
                    - GUARDIAN_MODEL
                    - GUARDIAN_OLLAMA_URL
                    - GUARDIAN_TIMEOUT_MS
                    - GUARDIAN_FALLBACK
          - name: envoy.filters.http.router
            typed_config:
              "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router

  clusters:
  - name: upstream
    type: STRICT_DNS
    load_assignment:
      cluster_name: upstream
      endpoints: [{lb_endpoints: [{endpoint: {address: {socket_address: {address: 127.0.0.1, port_value: 8000}}}}]}]
  - name: safety_stack
    load_assignment:
      cluster_name: safety_stack
      endpoints: [{lb_endpoints: [{endpoint: {address: {socket_address: {address: 127.0.0.1, port_value: 8080}}}}]}]
  - name: ollama
    load_assignment:
      cluster_name: ollama
      endpoints: [{lb_endpoints: [{endpoint: {address: {socket_address: {address: 127.0.0.1, port_value: 11434}}}}]}]
