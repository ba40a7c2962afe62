//! Welfare Guardian as a component.

safety_stack_plugin::export!(safety_stack_welfare_guardian::WelfareGuardian);
