"""Small language models tuned with LoRA. Only `lora` needs the `neural` extra."""

import os

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
