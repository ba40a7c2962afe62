//! Epistemic Guardian as a component.

safety_stack_plugin::export!(safety_stack_epistemic_guardian::EpistemicGuardian);
