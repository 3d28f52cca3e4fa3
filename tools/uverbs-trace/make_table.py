#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""usage: make_table.py TREE...

Print table.inc: the names, numbers, directions and layouts of the verbs ABI, as the
kernel trees declare them. Give the oldest tree first; a later one wins.
It needs gcc and readelf: every number and layout comes from the compiler.
"""
import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

HEADERS = ("ib_user_verbs.h", "ib_user_ioctl_cmds.h", "ib_user_ioctl_verbs.h", "mlx5-abi.h",
           "mlx5_user_ioctl_cmds.h", "mlx5_user_ioctl_verbs.h", "rdma_user_rxe.h")
SOURCES = {"core": "RDMA_DRIVER_UNKNOWN", "hw/mlx5": "RDMA_DRIVER_MLX5"}

# What a value is, by its name in lower case. The first match counts.
ROLES = (
    ("PADDING", r"(reserved|rsvd|pad)_?\d*"),
    ("NUMBER", r"[lr]key|qpn|qp_num|(cq|pd|srq|wq|tir|tis|rq|sq|dct|eq)n|(srq|wq|ah|ind_tbl)_num|icm_addr"
               r"|mi\.offset|(mmap|start)_offset|page_(id|index)|(bfreg|uar|alloc)_index|dump_fill_mkey"
               r"|out_id|ft_id|dev_idx|ifindex|pgoff"),
    ("ADDRESS", r"response|user_handle|start|va|iova|addr|wr_id|cookie"),
    ("HANDLE", r"handle|handles_list"),
    ("FD", r"fd|fd_num|fd_arr|comp_channel"),
    ("RANDOM", r"psn"),
    ("FIRMWARE", r"cmd_(in|out)"),
)

# No declaration says which structures a driver takes and gives in UHW_IN and UHW_OUT.
PRIVATE = {
    "RDMA_DRIVER_MLX5": {
        "GET_CONTEXT": ("mlx5_ib_alloc_ucontext_req_v2", "mlx5_ib_alloc_ucontext_resp"),
        "QUERY_DEVICE": ("", "mlx5_ib_query_device_resp"),
        "ALLOC_PD": ("", "mlx5_ib_alloc_pd_resp"),
        "ALLOC_MW": ("mlx5_ib_alloc_mw", ""),
        "CREATE_AH": ("", "mlx5_ib_create_ah_resp"),
        "CREATE_CQ": ("mlx5_ib_create_cq", "mlx5_ib_create_cq_resp"),
        "RESIZE_CQ": ("mlx5_ib_resize_cq", ""),
        "CREATE_SRQ": ("mlx5_ib_create_srq", "mlx5_ib_create_srq_resp"),
        "CREATE_QP": ("mlx5_ib_create_qp", "mlx5_ib_create_qp_resp"),
        "CREATE_RSS_QP": ("mlx5_ib_create_qp_rss", "mlx5_ib_create_qp_resp"),
        "MODIFY_QP": ("mlx5_ib_modify_qp", "mlx5_ib_modify_qp_resp"),
        "CREATE_WQ": ("mlx5_ib_create_wq", "mlx5_ib_create_wq_resp"),
        "MODIFY_WQ": ("mlx5_ib_modify_wq", ""),
        "CREATE_RWQ_IND_TBL": ("", "mlx5_ib_create_rwq_ind_tbl_resp"),
    },
    "RDMA_DRIVER_RXE": {
        "CREATE_AH": ("", "rxe_create_ah_resp"),
        "CREATE_CQ": ("", "rxe_create_cq_resp"),
        "RESIZE_CQ": ("", "rxe_resize_cq_resp"),
        "CREATE_QP": ("", "rxe_create_qp_resp"),
        "CREATE_SRQ": ("", "rxe_create_srq_resp"),
        "MODIFY_SRQ": ("rxe_modify_srq_cmd", ""),
    },
}
# Declared as an input, but the handler writes it.
WRITTEN = {"MLX5_IB_ATTR_STEERING_ANCHOR_FT_ID"}
# Arrays that are declared with no type.
ELEMENTS = {"UVERBS_ATTR_QUERY_GID_TABLE_RESP_ENTRIES": "ib_uverbs_gid_entry"}
EVENTS = ("ib_uverbs_async_event_desc", "ib_uverbs_comp_event_desc")

# Members and attributes that hold keys. A memory key is a name, and stays.
SECRET = re.compile(r"(^|_)(keymat|(access|dc|hash|toeplitz|encryption)_key|dek|kek|salt|iv|credential)$|^key\d?$")
# Capabilities that are named after keys, and the key of a GRE header, which is a tunnel's number.
NOT_SECRET = {"crypto_cap", "cmd_hca_cap", "gre_key"}
# The structure of a firmware command has the opcode's name in lower case, except for these.
COMMAND_NAMES = {
    "2ERR_QP": "qp_2err", "2RST_QP": "qp_2rst", "SQD_RTS_QP": "sqd2rts_qp", "ACCESS_REG": "access_register",
    "SET_FLOW_TABLE_ENTRY": "set_fte", "QUERY_FLOW_TABLE_ENTRY": "query_fte", "DELETE_FLOW_TABLE_ENTRY": "delete_fte",
    "ARM_DCT_FOR_KEY_VIOLATION": "arm_dct",
}
# These carry other messages, which may hold keys. secrets.c decides on general objects.
CARRIERS = {"MAD_IFC", "GENERATE_WQE"}
# What is kept of a command whose structure is not known, and of its answer.
HEADER_SIZES = {"in": 8, "out": 12}

PROBE = """
typedef unsigned char u8;
#define BIT(n) (1UL << (n))
#define BIT_ULL(n) (1ULL << (n))
#define __packed __attribute__((packed))
#define DECLARE_FLEX_ARRAY(type, name) type name[0]
#include <linux/types.h>
#include "mlx5/mlx5_ifc.h"
enum { EXTENDED_COMMAND = IB_USER_VERBS_CMD_FLAG_EXTENDED };
"""


@dataclass
class Field:
    name: str
    offset: int
    size: int
    scalar: bool
    secret: bool


@dataclass
class Layout:
    size: int
    fields: list[Field]


@dataclass
class Entry:
    """A type, member or constant in the compiler's debugging information."""
    tag: str
    facts: dict[str, str] = field(default_factory=dict)
    children: list["Entry"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.facts.get("name", "")

    def number(self, fact: str, default: int = 0) -> int:
        return int(self.facts[fact].strip("<>"), 0) if fact in self.facts else default


def read(path: Path) -> str:
    return re.sub(r"/\*.*?\*/|//[^\n]*", " ", path.read_text(errors="replace"), flags=re.S)


def split(text: str, separator: str) -> list[str]:
    """The pieces between separators that are outside any bracket."""
    pieces, depth, start = [], 0, 0
    for at, char in enumerate(text + separator):
        depth += (char in "({") - (char in ")}")
        if char == separator and not depth:
            pieces.append(text[start:at].strip())
            start = at + 1
    return [piece for piece in pieces if piece]


def enclosed(text: str, start: int) -> str:
    """What lies between the bracket before START and its partner."""
    depth = 1
    for at in range(start, len(text)):
        depth += (text[at] in "({") - (text[at] in ")}")
        if not depth:
            return text[start:at]
    raise ValueError(f"no closing bracket for: {text[start:start + 60]}")


def uses(text: str, macros: str) -> Iterator[tuple[str, list[str]]]:
    for match in re.finditer(rf"\b({macros})\(", text):
        yield match[1], split(enclosed(text, match.end()), ",")


def role_of(name: str) -> str:
    return next((role for role, pattern in ROLES if re.search(rf"(^|[_.])({pattern})$", name.lower())), "VALUE")


def compile_headers(tree: Path) -> str:
    """The DWARF of a tree's headers, as readelf prints it."""
    source = "".join(f"#include <rdma/{name}>\n" for name in HEADERS) + PROBE
    with tempfile.TemporaryDirectory() as folder:
        for name, path in (("rdma", "include/uapi/rdma"), ("mlx5", "include/linux/mlx5")):
            Path(folder, name).symlink_to((tree / path).resolve(strict=True))
        subprocess.run(["gcc", "-g", "-fno-eliminate-unused-debug-types", "-I.", "-xc", "-c", "-oprobe.o", "-"],
                       input=source, text=True, cwd=folder, check=True)
        return subprocess.check_output(["readelf", "--debug-dump=info", "probe.o"], text=True, cwd=folder,
                                       env={**os.environ, "LC_ALL": "C"})


def parse_entries(dump: str) -> dict[int, Entry]:
    entries: dict[int, Entry] = {}
    path: list[Entry] = []
    for line in dump.splitlines():
        if match := re.match(r" <(\d+)><(\w+)>: .*\(DW_TAG_(\w+)\)", line):
            entry = entries[int(match[2], 16)] = Entry(match[3])
            path[int(match[1]):] = [entry]
            if len(path) > 1:
                path[-2].children.append(entry)
        elif match := re.match(r" +<\w+> +DW_AT_(\w+) *:.* (\S+)", line):
            path[-1].facts[match[1]] = match[2]
    return entries


class Headers:
    """The constants and structures of one tree, as the compiler sees them."""

    def __init__(self, tree: Path) -> None:
        self.entries = parse_entries(compile_headers(tree))
        self.structs: dict[str, Entry] = {}
        self.values: dict[str, int] = {}
        self.enums: dict[str, list[str]] = {}
        self.opcodes: list[str] = []
        for entry in self.entries.values():
            if entry.tag == "structure_type" and entry.name and entry.children:
                self.structs[entry.name] = entry
            elif entry.tag == "enumeration_type":
                self.enums[entry.name] = [member.name for member in entry.children]
                self.values |= {member.name: member.number("const_value") for member in entry.children}
                if "MLX5_CMD_OP_QUERY_HCA_CAP" in self.enums[entry.name]:
                    self.opcodes = self.enums[entry.name]

    def type_of(self, entry: Entry) -> Entry:
        return self.entries[entry.number("type")]

    def size(self, kind: Entry) -> int:
        if "byte_size" in kind.facts:
            return kind.number("byte_size")
        counts = (bound.number("count", bound.number("upper_bound", -1) + 1) for bound in kind.children)
        return math.prod(counts) * self.size(self.type_of(kind))

    def secrets(self, kind: Entry, offset: int = 0) -> Iterator[tuple[int, int]]:
        """The offset and size of each secret, at any depth. A size of 0 means all that follows."""
        if kind.tag == "array_type" and any(self.secrets(self.type_of(kind))):
            yield offset, self.size(kind)
        for member in kind.children if kind.tag in ("structure_type", "union_type") else ():
            start = offset + member.number("data_member_location")
            if SECRET.search(member.name):
                yield start, self.size(self.type_of(member))
            elif member.name not in NOT_SECRET:
                yield from self.secrets(self.type_of(member), start)

    def fields(self, kind: Entry, name: str, offset: int) -> Iterator[Field]:
        """A union is shown as its first member, and an array as bytes."""
        if kind.tag not in ("structure_type", "union_type"):
            if self.size(kind):
                scalar = kind.tag != "array_type" and not kind.name.startswith("__be")
                yield Field(name, offset, self.size(kind), scalar, False)
            return
        for member in kind.children[:1 if kind.tag == "union_type" else None]:
            if "bit_size" in member.facts:
                raise ValueError(f"{member.name} is a bit field")
            yield from self.fields(self.type_of(member), f"{name}.{member.name}".strip("."),
                                   offset + member.number("data_member_location"))

    def layout(self, name: str) -> Layout:
        struct = self.structs[name]
        layout = Layout(self.size(struct), list(self.fields(struct, "", 0)))
        for start, size in self.secrets(struct):
            for item in layout.fields:
                item.secret |= item.offset < start + size and start < item.offset + item.size
        return layout


class Table:
    """Rows of C, by their keys."""

    def __init__(self) -> None:
        self.layouts: dict[str, Layout] = {}
        self.enums: dict[str, dict[int, str]] = {}
        # By opcode and side, the bytes that may be secret. A side that no tree declares is missing.
        self.secrets: dict[tuple[int, str], set[tuple[int, int]]] = {}
        self.rows: dict[str, dict[tuple[int, ...], str]] = {
            name: {} for name in ("objects", "methods", "attributes", "commands", "privates", "opcodes")}

    def layout(self, headers: Headers, name: str) -> str:
        name = name.removeprefix("struct ")
        if name not in headers.structs:
            return "NULL"
        self.layouts[name] = headers.layout(name)
        return f"&layout_{name}"

    def names(self, headers: Headers, name: str) -> str:
        name = name.removeprefix("enum ").replace("ib_access_flags", "ib_uverbs_access_flags")
        if name not in headers.enums or name == "ib_uverbs_write_cmds":
            return "NULL"
        self.enums[name] = {headers.values[member]: member for member in reversed(headers.enums[name])}
        return f"names_{name}"

    def attribute(self, headers: Headers, macro: str, arguments: list[str]) -> str:
        name, kind = arguments[0], macro.removeprefix("UVERBS_ATTR_")
        role, layout, names = role_of(name), "NULL", "NULL"
        if kind in ("IDR", "FD", "IDRS_ARR"):
            role = "FD" if kind == "FD" else "HANDLE"
            access = arguments[2].removeprefix("UVERBS_ACCESS_")
            direction = access if access in ("NEW", "DESTROY") else "USE"
        elif kind == "RAW_FD":
            role, direction = "FD", "USE"
        elif kind in ("PTR_IN", "PTR_OUT"):
            direction = "OUT" if kind == "PTR_OUT" or name in WRITTEN else "IN"
            struct = re.search(r"struct (\w+)", arguments[1])
            layout = self.layout(headers, struct[1] if struct else ELEMENTS.get(name, ""))
        elif kind == "UMEM":
            direction, layout = "IN", self.layout(headers, "ib_uverbs_buffer_desc")
        elif kind in ("CONST_IN", "FLAGS_IN", "ENUM_IN"):
            direction, names = "IN", self.names(headers, arguments[1])
            role = "FLAGS" if kind == "FLAGS_IN" else "VALUE"
        else:
            raise ValueError(f"no rule for {macro}")
        secret = str(bool(SECRET.search(name.lower()))).lower()
        return f'DIR_{direction}, ROLE_{role}, "{name}", {layout}, {names}, {secret}'

    def attributes(self, headers: Headers, key: tuple[int, ...], declarations: list[str]) -> None:
        for text in declarations:
            if text == "UVERBS_ATTR_UHW()":
                self.attributes(headers, key, ["UVERBS_ATTR_PTR_IN(UVERBS_ATTR_UHW_IN, 0)",
                                               "UVERBS_ATTR_PTR_OUT(UVERBS_ATTR_UHW_OUT, 0)"])
                continue
            macro, arguments = next(uses(text, r"\w+"))
            self.rows["attributes"][*key, headers.values[arguments[0]]] = self.attribute(headers, macro, arguments)

    def methods(self, headers: Headers, driver: int, text: str) -> None:
        values = headers.values
        declared = {arguments[0]: arguments[1:] for _, arguments in uses(text, r"DECLARE_UVERBS_NAMED_METHOD\w*")}
        for macro, arguments in uses(text, "DECLARE_UVERBS_(?:NAMED_OBJECT|GLOBAL_METHODS)|ADD_UVERBS_METHODS"):
            name = arguments[macro.startswith("ADD")]
            self.rows["objects"][0 if name.startswith("UVERBS") else driver, values[name]] = f'"{name}"'
            for _, (method,) in uses(",".join(arguments), "UVERBS_METHOD"):
                key = (driver, values[name], values[method])
                self.rows["methods"][key] = f'"{method}"'
                self.attributes(headers, key, declared.pop(method))
        if declared:
            raise ValueError(f"no object has {', '.join(declared)}")
        for _, arguments in uses(text, "ADD_UVERBS_ATTRIBUTES_SIMPLE"):
            self.attributes(headers, (driver, values[arguments[1]], values[arguments[2]]), arguments[3:])

    def commands(self, headers: Headers, text: str) -> None:
        for macro, arguments in uses(text, "DECLARE_UVERBS_WRITE(?:_EX)?"):
            number = headers.values[arguments[0]]
            if macro.endswith("_EX"):
                number |= headers.values["EXTENDED_COMMAND"]
            request, response, *_ = (self.layout(headers, name)
                                     for name in re.findall(r"struct\s+(\w+)", arguments[2]) + [""])
            private = str("UDATA" in arguments[2]).lower()
            self.rows["commands"][number,] = f'{private}, "{arguments[0]}", {request}, {response}'

    def firmware(self, headers: Headers, name: str, opcode: int) -> None:
        self.rows["opcodes"][opcode,] = f'"MLX5_CMD_OP_{name}"'
        for side in HEADER_SIZES:
            struct = headers.structs.get(f"mlx5_ifc_{COMMAND_NAMES.get(name, name.lower())}_{side}_bits")
            if struct and name not in CARRIERS:
                # In these structures a byte stands for a bit.
                self.secrets.setdefault((opcode, side), set()).update(
                    (start // 8, (size + 7) // 8) for start, size in headers.secrets(struct))

    def secret_lines(self) -> Iterator[str]:
        yield "\nstatic const struct secret secrets[] = {"
        for (opcode,), name in sorted(self.rows["opcodes"].items()):
            for side, header in HEADER_SIZES.items():
                for start, size in sorted(self.secrets.get((opcode, side), {(header, 0)})):
                    yield f"\t{{ {opcode:#x}, DIR_{side.upper()}, {start}, {size} }}, /* {name[1:-1]} */"
        yield "\t{},\n};"

    def add(self, tree: Path) -> None:
        headers = Headers(tree)
        for folder, driver in SOURCES.items():
            text = "".join(map(read, sorted((tree / "drivers/infiniband" / folder).glob("*.c"))))
            self.methods(headers, headers.values[driver], text)
            self.commands(headers, text)
        for driver, verbs in PRIVATE.items():
            for at, (verb, structs) in enumerate(verbs.items()):
                layouts = ", ".join(self.layout(headers, name) for name in structs)
                self.rows["privates"][headers.values[driver], at] = f'"{verb}", {layouts}'
        for name in EVENTS:
            self.layout(headers, name)
        for name in headers.opcodes:
            if name.startswith("MLX5_CMD_OP_") and name != "MLX5_CMD_OP_MAX":
                self.firmware(headers, name.removeprefix("MLX5_CMD_OP_"), headers.values[name])

    def lines(self) -> Iterator[str]:
        yield "/* SPDX-License-Identifier: GPL-2.0 */"
        yield "/* Written by make_table.py. To renew it, run tests/trace/table --write. */"
        rows = " ".join(row for table in self.rows.values() for row in table.values())
        for name, layout in sorted(self.layouts.items()):
            if name not in EVENTS and not re.search(rf"&layout_{name}\b", rows):
                continue
            yield f"\nLAYOUT({name}, {layout.size},"
            for item in layout.fields:
                role = "ADDRESS" if name in EVENTS and not item.offset else role_of(item.name)
                role = "BYTES" if role == "VALUE" and not item.scalar else role
                yield f'\t{{ {item.offset}, {item.size}, ROLE_{role}, "{item.name}", {str(item.secret).lower()} }},'
            yield ");"
        for name, members in sorted(self.enums.items()):
            yield f"\nstatic const struct name names_{name}[] = {{"
            yield from (f'\t{{ {value:#x}, "{member}" }},' for value, member in sorted(members.items()))
            yield "\t{},\n};"
        for name, table in self.rows.items():
            kind = {"opcodes": "name", "privates": "private_data"}.get(name, name[:-1])
            yield f"\nstatic const struct {kind} {name}[] = {{"
            for key, row in sorted(table.items()):
                numbers = ", ".join(f"{number:#x}" for number in key[:1 if name == "privates" else None])
                yield f"\t{{ {numbers}, {row} }},"
            yield "};"
        yield from self.secret_lines()


def main(trees: list[str]) -> None:
    if not trees:
        sys.exit(__doc__)
    table = Table()
    for tree in trees:
        try:
            table.add(Path(tree))
        except (OSError, KeyError, ValueError, subprocess.CalledProcessError) as error:
            sys.exit(f"make_table.py: {tree}: {error!r}. Give a kernel's source, or teach this script its new form.")
    print("\n".join(table.lines()))


if __name__ == "__main__":
    main(sys.argv[1:])
