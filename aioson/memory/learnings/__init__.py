"""From a lesson to a rule: capture, curation, distillation and the close."""
