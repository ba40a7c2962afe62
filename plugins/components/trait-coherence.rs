//! Trait Coherence as a component.

safety_stack_plugin::export!(safety_stack_trait_coherence::TraitCoherence);
