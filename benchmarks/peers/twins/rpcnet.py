"""The occlusion-aware parser in plain PyTorch."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

STAGES = {
    "resnet18": ((2, 2, 2, 2), 1),
    "resnet34": ((3, 4, 6, 3), 1),
    "resnet50": ((3, 4, 6, 3), 4),
    "resnet101": ((3, 4, 23, 3), 4),
}


def upsample(x: Tensor, factor: int) -> Tensor:
    return F.interpolate(x, scale_factor=factor, mode="bilinear")


class ConvNorm(nn.Module):
    def __init__(
        self, inputs: int, outputs: int, size: int = 1, stride: int = 1, dilation: int = 1
    ) -> None:
        super().__init__()
        padding = size // 2 * dilation
        self.conv = nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(self.conv(x))


class Block(nn.Module):
    def __init__(
        self,
        inputs: int,
        outputs: int,
        expansion: int,
        stride: int = 1,
        dilations: tuple[int, int] = (1, 1),
    ) -> None:
        super().__init__()
        width = outputs // expansion
        self.conv3 = None
        if expansion == 1:
            self.conv1 = ConvNorm(inputs, width, 3, stride, dilations[0])
            self.conv2 = ConvNorm(width, width, 3, 1, dilations[1])
        else:
            self.conv1 = ConvNorm(inputs, width)
            self.conv2 = ConvNorm(width, width, 3, stride, dilations[0])
            self.conv3 = ConvNorm(width, outputs)
        reshapes = stride > 1 or inputs != outputs
        self.shortcut = ConvNorm(inputs, outputs, 1, stride) if reshapes else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        y = self.conv2(self.conv1(x).relu_())
        if self.conv3:
            y = self.conv3(y.relu_())
        return (y + self.shortcut(x)).relu_()


class ResNet(nn.Module):
    def __init__(self, variant: str) -> None:
        super().__init__()
        counts, expansion = STAGES[variant]
        self.stem = ConvNorm(3, 64, 7, 2)
        self.stages: list[list[Block]] = []
        channels = 64
        layout = zip(counts, (1, 2, 1, 1), (1, 1, 1, 2), (1, 1, 2, 4), strict=True)
        for stage, (count, stride, entry_dilation, dilation) in enumerate(layout):
            outputs = 64 * 2**stage * expansion
            blocks = [Block(channels, outputs, expansion, stride, (entry_dilation, dilation))]
            blocks += [
                Block(outputs, outputs, expansion, 1, (dilation,) * 2) for _ in range(count - 1)
            ]
            for index, block in enumerate(blocks):
                self.add_module(f"stage{stage + 1}_block{index + 1}", block)
            self.stages.append(blocks)
            channels = outputs
        self.channels = 64 * expansion, channels

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        x = F.max_pool2d(self.stem(x).relu_(), 3, 2, 1)
        outputs = []
        for blocks in self.stages:
            for block in blocks:
                x = block(x)
            outputs.append(x)
        return outputs[0], x


class Pyramid(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.point = ConvNorm(inputs, 256)
        self.atrous1 = ConvNorm(inputs, 256, 3, dilation=12)
        self.atrous2 = ConvNorm(inputs, 256, 3, dilation=24)
        self.atrous3 = ConvNorm(inputs, 256, 3, dilation=36)
        self.image = nn.Conv2d(inputs, 256, 1)
        self.reduce = ConvNorm(5 * 256, 256)

    def forward(self, x: Tensor) -> Tensor:
        branches = [b(x).relu_() for b in (self.point, self.atrous1, self.atrous2, self.atrous3)]
        branches.append(self.image(F.adaptive_avg_pool2d(x, 1)).relu_().expand_as(branches[0]))
        return self.reduce(torch.cat(branches, 1)).relu_()


def long_conv(channels: int, vertical: bool) -> nn.Conv2d:
    size, padding = ((15, 1), (7, 0)) if vertical else ((1, 15), (0, 7))
    return nn.Conv2d(channels, channels, size, padding=padding)


class Context(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.pyramid = Pyramid(inputs)
        self.row, self.column = long_conv(256, False), long_conv(256, True)

    def forward(self, x: Tensor) -> Tensor:
        x = self.pyramid(x)
        return x + self.row(x).relu_() + self.column(x).relu_()


class Decoder(nn.Module):
    def __init__(self, fine_channels: int, class_count: int) -> None:
        super().__init__()
        self.fine = ConvNorm(fine_channels, 48)
        self.conv1, self.conv2 = ConvNorm(256 + 48, 256, 3), ConvNorm(256, 256, 3)
        self.classifier = nn.Conv2d(256, class_count, 1)

    def forward(self, context: Tensor, fine: Tensor) -> Tensor:
        x = torch.cat([upsample(context, 2), self.fine(fine).relu_()], 1)
        return upsample(self.classifier(self.conv2(self.conv1(x).relu_()).relu_()), 4)


class OcclusionHead(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.block, self.classifier = Block(inputs, 256, 4), nn.Conv2d(256, 2, 1)

    def forward(self, x: Tensor) -> Tensor:
        return upsample(self.classifier(self.block(x)), 8)


class GCN(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.row1, self.column2 = long_conv(channels, False), long_conv(channels, True)
        self.column1, self.row2 = long_conv(channels, True), long_conv(channels, False)

    def forward(self, x: Tensor) -> Tensor:
        return (
            self.column2(self.row1(x).relu_()).relu_() + self.row2(self.column1(x).relu_()).relu_()
        )


class RPCNet(nn.ModuleDict):
    def __init__(self) -> None:
        super().__init__()
        widths = (4, 8, 16, 32, 64, 128)
        for level in range(1, 6):
            self[f"down{level}_conv1"] = nn.Conv2d(widths[level - 1], widths[level], 3, padding=1)
            self[f"down{level}_conv2"] = nn.Conv2d(widths[level], widths[level], 3, padding=1)
            self[f"skip{level}"] = GCN(widths[level])
        for level in range(1, 5):
            self[f"up{level}"] = nn.Conv2d(widths[level + 1], widths[level], 1)
        self["image"], self["classifier"] = nn.Conv2d(128, 128, 1), nn.Conv2d(8, 3, 1)

    def forward(self, x: Tensor) -> Tensor:
        skips = {}
        for level in range(1, 6):
            x = self[f"down{level}_conv2"](self[f"down{level}_conv1"](x).relu_()).relu_()
            x = F.max_pool2d(x, 2)
            skips[level] = self[f"skip{level}"](x)
        x = skips[5] + self["image"](F.adaptive_avg_pool2d(x, 1)).relu_()
        for level in range(4, 0, -1):
            x = upsample(self[f"up{level}"](x), 2) + skips[level]
        return upsample(self["classifier"](x), 2)


class PatternCompletion(nn.Module):
    def __init__(self, iterations: int) -> None:
        super().__init__()
        self.rpcnet, self.iterations = RPCNet(), iterations

    def forward(self, pattern: Tensor, hidden: Tensor) -> list[Tensor]:
        """The logits of each iteration."""
        logits = []
        for _ in range(self.iterations):
            logits.append(self.rpcnet(torch.cat([pattern, hidden], 1)))
            pattern = logits[-1].softmax(1)
        return logits

    def predict(self, pattern_and_hidden: Tensor) -> Tensor:
        return self(pattern_and_hidden[:, :3], pattern_and_hidden[:, 3:])[-1].softmax(1)


class OcclusionParser(nn.Module):
    def __init__(self, classes: tuple[str, ...], encoder: str, iterations: int) -> None:
        super().__init__()
        self.encoder = ResNet(encoder)
        fine, deep = self.encoder.channels
        self.context, self.occlusion = Context(deep), OcclusionHead(deep)
        self.decoder = Decoder(fine, len(classes))
        self.completion = PatternCompletion(iterations) if iterations else None
        self.repeated = [classes.index("window"), classes.index("balcony")]

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor, list[Tensor]]:
        fine, deep = self.encoder(images)
        logits, occlusion_logits = self.decoder(self.context(deep), fine), self.occlusion(deep)
        patterns: list[Tensor] = []
        if self.completion:
            hidden = occlusion_logits.softmax(1)[:, 1:].detach()
            elements = logits.softmax(1)[:, self.repeated]
            pattern = torch.cat([1 - elements.sum(1, keepdim=True), elements], 1) * (1 - hidden)
            patterns = self.completion(pattern, hidden)
        return logits, occlusion_logits, patterns

    def predict(self, images: Tensor) -> Tensor:
        """Probabilities under the paper's fusion, then the probability of being hidden."""
        logits, occlusion_logits, patterns = self(images)
        fused = logits.softmax(1)
        if patterns:
            completed = patterns[-1].softmax(1)
            repetitive = torch.zeros_like(fused)
            repetitive[:, self.repeated] = F.normalize(completed[:, 1:], p=1).to(fused.dtype)
            is_element = completed[:, 1:].amax(1, keepdim=True) > completed[:, :1]
            fused = torch.where(is_element, repetitive, fused)
        return torch.cat([fused, occlusion_logits.softmax(1)[:, 1:]], 1)

    def loss(self, images: Tensor, labels: Tensor, occlusion: Tensor) -> Tensor:
        logits, occlusion_logits, patterns = self(images)
        window, balcony = self.repeated
        target = torch.where(labels == 255, 255, (labels == window) + 2 * (labels == balcony))
        pattern_loss = sum(F.cross_entropy(p, target, ignore_index=255) for p in patterns)
        return (
            F.cross_entropy(logits, labels, ignore_index=255)
            + F.cross_entropy(occlusion_logits, occlusion, ignore_index=255)
            + pattern_loss / len(patterns)
        )
