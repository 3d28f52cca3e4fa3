#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""usage: make_table.py TREE...

Print table.inc: the names, numbers, directions and layouts of the verbs ABI, as the
kernel trees declare them. Give the oldest tree first; a later one wins.
"""
import ast
import operator
import re
import sys
from collections.abc import Callable, Iterator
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

OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.LShift: operator.lshift, ast.BitOr: operator.or_, ast.BitAnd: operator.and_,
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Div: operator.floordiv}


@dataclass
class Field:
    name: str
    offset: int
    size: int
    scalar: bool


@dataclass
class Layout:
    size: int = 0
    align: int = 1
    fields: list[Field] = field(default_factory=list)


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


class Headers:
    """The constants and structures of one tree."""

    def __init__(self, tree: Path) -> None:
        text = "".join(read(tree / "include/uapi/rdma" / name) for name in HEADERS)
        self.values = {"ETH_ALEN": 6}
        self.enums: dict[str, list[str]] = {}
        self.bodies = {match[1]: enclosed(text, match.end()) for match in re.finditer(r"struct (\w+)\s*\{", text)}
        for name, value in re.findall(r"#define[ \t]+(\w+)[ \t]+(\(?\d.*)", text):
            self.values[name] = self.evaluate(value)
        self.add_enums(text)
        firmware = read(tree / "include/linux/mlx5/mlx5_ifc.h")
        self.add_enums("".join(re.findall(r"enum\s*\{\s*MLX5_CMD_OP_QUERY_HCA_CAP\b.*?\}", firmware, flags=re.S)))

    def add_enums(self, text: str) -> None:
        for name, body in re.findall(r"\benum\s*(\w*)\s*\{(.*?)\}", text, flags=re.S):
            value = -1
            for item in split(body, ","):
                member, _, expression = (part.strip() for part in item.partition("="))
                value = self.values[member] = self.evaluate(expression) if expression else value + 1
                self.enums.setdefault(name, []).append(member)

    def evaluate(self, expression: str) -> int:
        def walk(node: ast.expr) -> int:
            if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Invert):
                return ~walk(node.operand)
            if isinstance(node, ast.BinOp):
                return OPERATORS[type(node.op)](walk(node.left), walk(node.right))
            return self.values[node.id] if isinstance(node, ast.Name) else int(ast.literal_eval(node))

        plain = re.sub(r"\b(0x[0-9a-fA-F]+|\d+)[uUlL]+\b|\(__u\d+\)", r"\1", expression)
        return walk(ast.parse(" ".join(plain.split()), mode="eval").body)

    def member(self, text: str) -> tuple[str, Layout]:
        """The name of a member, and its layout with names relative to it."""
        if nested := re.fullmatch(r"(struct|union)\s*\{(.*)\}\s*(\w*)", text, flags=re.S):
            return nested[3], self.lay_out(nested[2], nested[1] == "union")
        text = re.sub(r"RDMA_UAPI_PTR\(.*,\s*(\w+)\)", r"__u64 \1", text, flags=re.S)
        match = re.fullmatch(r"(?:struct\s+(\w+)|__[a-z_]+(\d+))\s+(\w+)(?:\[(.*)\])?", text)
        if not match:
            raise ValueError(f"cannot lay out: {text}")
        size = int(match[2] or 0) // 8
        one = self.layout(match[1]) if match[1] else Layout(size, size, [Field("", 0, size, "__be" not in text)])
        if match[4] is None:
            return match[3], one
        size = one.size * self.evaluate(match[4] or "0")
        return match[3], Layout(size, one.align, [Field("", 0, size, False)] if size else [])

    def lay_out(self, body: str, union: bool) -> Layout:
        """A union is shown as its first member."""
        whole = Layout()
        for text in split(body, ";"):
            name, part = self.member(text)
            offset = 0 if union else whole.size + -whole.size % part.align
            if not (union and whole.fields):
                whole.fields += [Field(f"{name}.{f.name}".strip("."), offset + f.offset, f.size, f.scalar)
                                 for f in part.fields]
            whole.size, whole.align = max(whole.size, offset + part.size), max(whole.align, part.align)
        whole.size += -whole.size % whole.align
        return whole

    def layout(self, name: str) -> Layout:
        return self.lay_out(self.bodies[name], False)


class Table:
    """Rows of C, by their keys."""

    def __init__(self) -> None:
        self.layouts: dict[str, Layout] = {}
        self.enums: dict[str, dict[int, str]] = {}
        self.rows: dict[str, dict[tuple[int, ...], str]] = {
            name: {} for name in ("objects", "methods", "attributes", "commands", "privates", "opcodes")}

    def layout(self, headers: Headers, name: str) -> str:
        name = name.removeprefix("struct ")
        if name not in headers.bodies:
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
        return f'DIR_{direction}, ROLE_{role}, "{name}", {layout}, {names}'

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
                number |= headers.values["IB_USER_VERBS_CMD_FLAG_EXTENDED"]
            request, response, *_ = (self.layout(headers, name)
                                     for name in re.findall(r"struct\s+(\w+)", arguments[2]) + [""])
            private = str("UDATA" in arguments[2]).lower()
            self.rows["commands"][number,] = f'{private}, "{arguments[0]}", {request}, {response}'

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
        for name, value in headers.values.items():
            if name.startswith("MLX5_CMD_OP_") and name != "MLX5_CMD_OP_MAX":
                self.rows["opcodes"][value,] = f'"{name}"'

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
                yield f'\t{{ {item.offset}, {item.size}, ROLE_{role}, "{item.name}" }},'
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


def main(trees: list[str]) -> None:
    if not trees:
        sys.exit(__doc__)
    table = Table()
    for tree in trees:
        try:
            table.add(Path(tree))
        except (OSError, KeyError, SyntaxError, ValueError) as error:
            sys.exit(f"make_table.py: {tree}: {error!r}. Give a kernel's source, or teach this script its new form.")
    print("\n".join(table.lines()))


if __name__ == "__main__":
    main(sys.argv[1:])
