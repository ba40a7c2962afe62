//! Scope Gate as a component.

safety_stack_plugin::export!(safety_stack_scope_gate::ScopeGate);
