"""Write a small open model as a GGUF file: `gguf_model.py granite|smollm3 FILE`.

Granite (380 MB) is for tests/real, and SmolLM3 (1.9 GB) is the one that the lessons have recorded.
Both are Apache 2.0. It needs `pip install gguf safetensors ml_dtypes huggingface_hub`.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

Q4, Q8 = gguf.GGMLQuantizationType.Q4_0, gguf.GGMLQuantizationType.Q8_0
MODELS = {  # its repository, how it splits words, and the precision of its layers
    "granite": ("ibm-granite/granite-4.0-350m", "dbrx", Q8),
    "smollm3": ("HuggingFaceTB/SmolLM3-3B", "smaug-bpe", Q4),
}
architecture, target = sys.argv[1:]
repository, pretokenizer, precision = MODELS[architecture]
is_granite = architecture == "granite"


def download(name):
    return Path(hf_hub_download(repository, name))


def read_json(name):
    return json.loads(download(name).read_text("utf-8"))


config, tokenizer = read_json("config.json"), read_json("tokenizer.json")
if is_granite:
    shards = {"model.safetensors"}
else:
    shards = set(read_json("model.safetensors.index.json")["weight_map"].values())
weights = {name: tensor for shard in shards for name, tensor in load_file(download(shard)).items()}
heads, kv_heads = config["num_attention_heads"], config["num_key_value_heads"]

out = gguf.GGUFWriter(target, architecture)
out.add_block_count(config["num_hidden_layers"])
out.add_context_length(config["max_position_embeddings"])
out.add_embedding_length(config["hidden_size"])
out.add_feed_forward_length(config.get("shared_intermediate_size", config["intermediate_size"]))
out.add_head_count(heads)
out.add_head_count_kv(kv_heads)
out.add_rope_freq_base(config["rope_theta"])
out.add_rope_dimension_count(config["hidden_size"] // heads)
out.add_layer_norm_rms_eps(config["rms_norm_eps"])
out.add_vocab_size(config["vocab_size"])
if is_granite:
    out.add_attention_scale(config["attention_multiplier"])
    out.add_embedding_scale(config["embedding_multiplier"])
    out.add_residual_scale(config["residual_multiplier"])
    out.add_logit_scale(config["logits_scaling"])

tokens = {i: token for token, i in tokenizer["model"]["vocab"].items()}
kinds = {}
for added in tokenizer["added_tokens"]:
    tokens[added["id"]] = added["content"]
    kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
ids = range(config["vocab_size"])
out.add_tokenizer_model("gpt2")
out.add_tokenizer_pre(pretokenizer)
out.add_token_list([tokens.get(i, f"[PAD{i}]") for i in ids])
out.add_token_types([int(kinds.get(i, gguf.TokenType.NORMAL)) for i in ids])
out.add_token_merges(
    [m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]]
)
if is_granite:
    out.add_bos_token_id(config["bos_token_id"])
out.add_eos_token_id(config["eos_token_id"])
out.add_pad_token_id(config["pad_token_id"])
out.add_add_bos_token(False)
out.add_chat_template(download("chat_template.jinja").read_text("utf-8"))


def add(name, tensor, kind):
    tensor = np.ascontiguousarray(tensor.astype(np.float32))
    if tensor.ndim == 1:
        out.add_tensor(f"{name}.weight", tensor)
    else:
        out.add_tensor(f"{name}.weight", gguf.quantize(tensor, kind), raw_dtype=kind)


def interleave(tensor, count):
    """llama.cpp pairs the rotary halves of each head side by side."""
    return tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)


add("token_embd", weights["model.embed_tokens.weight"], Q8)
add("output_norm", weights["model.norm.weight"], Q8)
for i in range(config["num_hidden_layers"]):
    prefix = f"model.layers.{i}."
    layer = {
        k.removeprefix(prefix).removesuffix(".weight"): v
        for k, v in weights.items()
        if k.startswith(prefix)
    }
    if is_granite:
        gate, up = np.split(layer["shared_mlp.input_linear"], 2)
        down = layer["shared_mlp.output_linear"]
    else:
        gate, up, down = layer["mlp.gate_proj"], layer["mlp.up_proj"], layer["mlp.down_proj"]
    for name, tensor in {
        "attn_norm": layer["input_layernorm"],
        "ffn_norm": layer["post_attention_layernorm"],
        "attn_q": interleave(layer["self_attn.q_proj"], heads),
        "attn_k": interleave(layer["self_attn.k_proj"], kv_heads),
        "attn_v": layer["self_attn.v_proj"],
        "attn_output": layer["self_attn.o_proj"],
        "ffn_gate": gate,
        "ffn_up": up,
        "ffn_down": down,
    }.items():
        add(f"blk.{i}.{name}", tensor, precision)

out.write_header_to_file()
out.write_kv_data_to_file()
out.write_tensors_to_file()
out.close()
