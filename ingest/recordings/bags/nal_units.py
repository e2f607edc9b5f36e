"""Reading the headers of H.264 and H.265 pictures (ITU-T H.264 7.3, H.265 7.3), without decoding them.

Bags say neither where decoding can start nor in what order pictures are shown, and FFmpeg's H.264 decoder
paints over a lost picture without a word. The headers tell all three.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from affkg.ingest.recordings.bags.storage import DamageError

START_CODE = b"\0\0\1"

_HEADER_BYTES = 1024
"""Of a unit, no more is needed: a parameter set with scaling lists is the longest."""
_MAX_COUNTER_BITS = 16
_H264_HIGH_PROFILES = (44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244)


class PictureHeader(NamedTuple):
    """What the first slice of a picture says."""

    is_key: bool
    """Whether decoding can start here."""
    resets_order: bool
    """Whether all earlier pictures are shown before this one and those that follow it."""
    order_count: int
    """Rises with the order in which pictures are shown, since the last reset."""
    follows_loss: bool
    """Whether a picture that it may refer to is missing."""


def split_units(data: bytes) -> Iterator[bytes]:
    """Yield the start of each NAL unit of an Annex B byte stream, without its start code."""
    for unit in data.split(START_CODE)[1:]:
        if len(unit) > 1:
            yield unit[:_HEADER_BYTES]


class _Bits:
    """Reads the fields of a NAL unit's payload."""

    def __init__(self, payload: bytes) -> None:
        data = payload.replace(b"\0\0\3", b"\0\0")
        self._value, self._left = int.from_bytes(data), 8 * len(data)

    def read(self, count: int = 1) -> int:
        if count > self._left:
            raise DamageError("A video header is cut short.")
        self._left -= count
        field = self._value >> self._left
        self._value -= field << self._left
        return field

    def golomb(self, repeat: int = 1) -> int:
        """Read so many unsigned Exp-Golomb codes, and return the last."""
        value = 0
        for _ in range(repeat):
            value = self.read(2 * (self._left - self._value.bit_length()) + 1) - 1
        return value

    def counter_bits(self) -> int:
        """Read the width of a counter, which is stored less 4."""
        return min(self.golomb() + 4, _MAX_COUNTER_BITS)


class HeaderParser:
    """Follows one stream's units in the order of decoding."""

    codec: str
    """FFmpeg's name for it."""

    def __init__(self) -> None:
        self.parameter_sets: dict[tuple[int, int], bytes] = {}
        """The latest of each kind and id, which a decoder needs before a key frame."""
        self._order_bits = self._reference_order = self._plane_bits = 0

    def is_slice(self, unit: bytes) -> bool:
        """Tell whether a unit holds part of a picture."""
        raise NotImplementedError

    def parse(self, unit: bytes) -> PictureHeader | None:
        """Take in a unit. Return a header if it begins a picture, and the parameter sets are known."""
        raise NotImplementedError

    def _unwrapped(self, low_bits: int) -> int:
        """Return the order count with these low bits that is nearest to the last reference picture's."""
        half = 1 << self._order_bits - 1
        return self._reference_order + (low_bits - self._reference_order + half) % (2 * half) - half


class H264Parser(HeaderParser):
    codec = "h264"
    _SLICE, _IDR, _SEI, _SPS, _PPS = 1, 5, 6, 7, 8
    _RECOVERY_POINT, _INTRA_SLICES = 6, (2, 7)

    def __init__(self) -> None:
        super().__init__()
        self._number_bits = self._reference_number = self._count = 0
        self._gaps_allowed = self._interlaced = self._announced = False

    def is_slice(self, unit: bytes) -> bool:
        return unit[0] & 31 in (self._SLICE, self._IDR)

    def parse(self, unit: bytes) -> PictureHeader | None:
        kind, bits = unit[0] & 31, _Bits(unit[1:])
        if kind == self._SPS:
            self._parse_sequence(bits)
            self.parameter_sets[kind, 0] = unit
        elif kind == self._PPS:
            self.parameter_sets[kind, bits.golomb() % 256] = unit
        elif self.is_slice(unit) and self._number_bits and bits.golomb() == 0:
            return self._parse_slice(bits, is_idr=kind == self._IDR, is_reference=bool(unit[0] & 0x60))
        self._announced |= kind == self._SPS or (kind, unit[1]) == (self._SEI, self._RECOVERY_POINT)
        return None

    def _parse_slice(self, bits: _Bits, is_idr: bool, is_reference: bool) -> PictureHeader:
        is_key = (bits.golomb() in self._INTRA_SLICES and self._announced) or is_idr
        bits.golomb()
        bits.read(self._plane_bits)
        number = bits.read(self._number_bits)
        if self._interlaced and bits.read():
            bits.read()
        if is_idr:
            bits.golomb()
            self._reference_order = 0
        self._count, self._announced = self._count + 1, False
        order = self._unwrapped(bits.read(self._order_bits)) if self._order_bits else self._count
        in_step = number == (self._reference_number + 1) % (1 << self._number_bits)
        if is_reference:
            self._reference_number, self._reference_order = number, order
        return PictureHeader(is_key, is_idr, order, not (in_step or is_idr or self._gaps_allowed))

    def _parse_sequence(self, bits: _Bits) -> None:
        profile, _, _ = bits.read(8), bits.read(16), bits.golomb()
        if profile in _H264_HIGH_PROFILES:
            full_chroma = bits.golomb() == 3
            self._plane_bits = 2 * bits.read(full_chroma)
            bits.golomb(2)
            if bits.read(2) & 1:
                for number in range(12 if full_chroma else 8):
                    if bits.read():
                        _skip_scaling_list(bits, 16 if number < 6 else 64)
        self._number_bits, order_type = bits.counter_bits(), bits.golomb()
        self._order_bits = bits.counter_bits() if order_type == 0 else 0
        if order_type == 1:
            bits.read()
            bits.golomb(bits.golomb(3))
        bits.golomb()
        self._gaps_allowed = bool(bits.read())
        bits.golomb(2)
        self._interlaced = not bits.read()


def _skip_scaling_list(bits: _Bits, size: int) -> None:
    scale = 8
    for _ in range(size):
        code = bits.golomb()
        scale = (scale + ((code + 1) // 2 if code % 2 else -code // 2)) % 256
        if not scale:
            return


class H265Parser(HeaderParser):
    """It finds only some losses. FFmpeg's decoder gives no picture whose references are missing."""

    codec = "hevc"
    _VPS, _SPS, _PPS = 32, 33, 34
    _KEYS, _RESETS, _IDRS, _LEADING = range(16, 24), range(16, 21), (19, 20), range(6, 10)

    def __init__(self) -> None:
        super().__init__()
        self._extra_bits = self._output_bits = self._least_advance = self._last_order = 0
        self._reorders = False
        self._seen: set[int] = set()

    def is_slice(self, unit: bytes) -> bool:
        return unit[0] >> 1 < self._VPS

    def parse(self, unit: bytes) -> PictureHeader | None:
        kind, bits, set_id = unit[0] >> 1, _Bits(unit[2:]), 0
        if kind == self._SPS:
            self._parse_sequence(bits)
        elif kind == self._PPS:
            set_id, _, _ = bits.golomb() % 64, bits.golomb(), bits.read()
            self._output_bits, self._extra_bits = bits.read(), bits.read(3)
        elif self.is_slice(unit) and self._order_bits and bits.read():
            return self._parse_slice(bits, kind, lowest_layer=unit[1] & 7 == 1)
        if kind in (self._VPS, self._SPS, self._PPS):
            self.parameter_sets[kind, set_id] = unit
        return None

    def _parse_slice(self, bits: _Bits, kind: int, lowest_layer: bool) -> PictureHeader:
        is_key, resets = kind in self._KEYS, kind in self._RESETS
        bits.read(is_key)
        bits.golomb()
        bits.read(self._extra_bits)
        bits.golomb()
        bits.read(self._output_bits + self._plane_bits)
        order = 0 if kind in self._IDRS else self._unwrapped(bits.read(self._order_bits))
        advance, self._last_order = order - self._last_order, order
        skipped = not self._reorders and 0 < self._least_advance < advance
        lost = not resets and (skipped or order in self._seen)  # a count comes again after a lost reset
        if advance > 0 and not resets:
            self._least_advance = min(self._least_advance or advance, advance)
        if is_key:
            self._seen.clear()
        self._seen.add(order)
        if lowest_layer and (is_key or (kind % 2 and kind not in self._LEADING)):
            self._reference_order = order
        return PictureHeader(is_key, resets, order, lost)

    def _parse_sequence(self, bits: _Bits) -> None:
        sub_layers = bits.read(8) >> 1 & 7
        bits.read(96)  # the profile, tier and level, and then those of each sub-layer
        present = [bits.read(2) for _ in range(8 if sub_layers else 0)][:sub_layers]
        bits.read(sum(88 * (flags >> 1) + 8 * (flags & 1) for flags in present))
        self._plane_bits = 2 * bits.read(bits.golomb(2) == 3)
        bits.golomb(2)
        bits.golomb(4 * bits.read() + 2)  # any cropping, and the bit depths
        self._order_bits = bits.counter_bits()
        self._reorders = bits.golomb(3 * sub_layers * bits.read() + 2) > 0


def parser_for(data: bytes) -> HeaderParser | None:
    """Return a parser if a packet holds a parameter set. Publishers' own names for the codec can be wrong."""
    if re.search(rb"\0\0\x01[\x40\x42]\x01", data):
        return H265Parser()
    return H264Parser() if re.search(rb"\0\0\x01[\x27\x47\x67]", data) else None
