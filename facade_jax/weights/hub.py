"""Finding pretrained weights, in a local folder or on Hugging Face."""

import re
from functools import partial
from pathlib import Path

from facade_jax.errors import FacadeError

REVISIONS = {
    "microsoft/resnet-50": "34c2154c194f829b11125337b98c8f5f9965ff19",
    "timm/resnet18.tv_in1k": "bbd144b3e5565108aad885f145491d11bc6ce807",
    "timm/resnet34.tv_in1k": "1b7b21cca82ff974d341713f777bf740c2db38c4",
    "timm/resnet50.tv_in1k": "78f3ecfdb38e06d9b8397f662e7ab8fee96026fa",
    "timm/vgg16.tv_in1k": "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "facebook/dinov2-base": "f9e44c814b77203eaa57a6bdbbd535f21ede1415",
    "facebook/dinov2-large": "47b73eefe95e8d44ec3623f8890bd894b6ea2d6c",
    "facebook/dinov2-with-registers-small": "0d9846e56b43a21fa46d7f3f5070f0506a5795a9",
    "facebook/dinov2-with-registers-base": "a1d738ccfa7ae170945f210395d99dde8adb1805",
    "facebook/vit-mae-base": "25b184bea5538bf5c4c852c79d221195fdd2778d",
    "google/vit-base-patch16-224": "3f49326eb077187dfe1c2a2bb15fbd74e6ab91e3",
    "timm/vit_tiny_patch16_224.augreg_in21k_ft_in1k": "7d3afdd0cf93ad84d986eb2d6bcc5812ebd0b106",
    "timm/vit_small_patch16_224.augreg_in21k_ft_in1k": "7e2c55630205e1266030f18370f4c6ed1a514b52",
    "timm/vit_large_patch16_224.augreg_in21k_ft_in1k": "0930ab3308b84cb2ae091a4a80703c459412a4c7",
    "timm/vit_small_patch14_reg4_dinov2.lvd142m": "c04b5193082a8d5b0c4856c7937384a48136c5de",
}
"""The tested revisions. Any other repository is read at its newest."""

PUBLISHERS = {name.partition("/")[0] for name in REVISIONS}
FILES = ["model.safetensors", "config.json", "preprocessor_config.json"]


def weights_folder(source: str) -> Path:
    """`source` if it is a folder, or else that hub repository's files, downloaded once."""
    folder = Path(source).expanduser()
    if folder.is_dir():
        return folder
    # A missing runs/NAME must not be sought on the hub, nor a folder called timm hide timm's.
    is_local = folder.parent.is_dir() and str(folder.parent) not in PUBLISHERS
    if is_local or not re.fullmatch(r"\w[\w.-]*/[\w.-]+", source):
        raise FacadeError(f"{source}: no such folder of weights")
    return hub_folder(source)


def hub_folder(source: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    revision = REVISIONS.get(source)
    cached = revision and try_to_load_from_cache(source, FILES[0], revision=revision)
    if isinstance(cached, str):  # A pinned revision cannot change, so it needs no network.
        return Path(cached).parent
    # On one connection: httpcore cannot open another under a very long HF_HUB_ETAG_TIMEOUT.
    download = partial(snapshot_download, source, revision=revision, max_workers=1)
    try:
        # The weights come last, so that having them means having everything.
        download(allow_patterns=FILES[1:])
        return Path(download(allow_patterns=FILES))
    except Exception as error:  # The client's errors have no common base.
        raise FacadeError(
            f"{source}: not a folder, and could not be downloaded from Hugging Face "
            f"({type(error).__name__}); give a folder that holds its model.safetensors"
        ) from error
