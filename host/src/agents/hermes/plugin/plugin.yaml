name: hookgate
version: 0.1.0
description: Runs hookgate's guards on every prompt, tool call and reply.
provides_hooks:
  - pre_gateway_dispatch
  - subagent_start
  - pre_llm_call
  - pre_tool_call
  - post_tool_call
  - transform_tool_result
  - pre_verify
  - transform_llm_output
  - on_session_end
