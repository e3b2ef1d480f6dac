"""Small language models tuned with LoRA. Only `lora` needs the `neural` extra."""
