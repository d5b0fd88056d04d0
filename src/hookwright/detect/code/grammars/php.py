"""PHP. A variable's name keeps its `$`, which sets it apart from a function of the same name."""

from __future__ import annotations

from ast_grep_py import SgNode

from hookwright.detect.code import ir
from hookwright.detect.code.grammars import common
from hookwright.detect.code.grammars.common import Grammar, first, last, of_kind, parts, text_of
from hookwright.detect.code.ir import Code
from hookwright.detect.code.names import last_part, module_name

_NUMERIC_CASTS = ("int", "integer", "float", "double", "bool", "boolean")


def _string(node: SgNode) -> Code:
    pieces = node.field("value") if node.kind() == "heredoc" else node
    return common.template(parts(pieces), ("string_content", "escape_sequence"))


def _method_call(node: SgNode) -> Code:
    method = ir.Member(node.field("object") or node.field("scope"), text_of(node.field("name")))
    return ir.Call(method, parts(node.field("arguments")), node)


def _creation(node: SgNode) -> Code:
    return ir.Call(first(node), [part for given in of_kind(node, "arguments") for part in parts(given)], node)


def _argument(node: SgNode) -> Code:
    keyword = node.field("name")
    return ir.Pair(ir.Constant(keyword.text()), last(node), node) if keyword else last(node)


def _entry(node: SgNode) -> Code:
    return ir.Pair(first(node), last(node), node) if len(parts(node)) == 2 else first(node)


def _subscript(node: SgNode) -> Code:
    owner, *key = parts(node)
    return ir.Index(owner, key[0] if key else None)


def _cast(node: SgNode) -> Code:
    value = node.field("value")
    return ir.Block([value, None]) if text_of(node.field("type")).lower() in _NUMERIC_CASTS else value


def _conditional(node: SgNode) -> Code:
    condition, then, otherwise = node.field("condition"), node.field("body"), node.field("alternative")
    return ir.Choice(condition, then, otherwise) if then else ir.Operation("or", condition, otherwise)


def _foreach(node: SgNode) -> Code:
    if len(parts(node)) < 2:
        return None
    over, target, *body = parts(node)
    if target.kind() != "pair":
        return ir.Loop(ir.Block(body), node, target, over)
    return ir.Loop(ir.Block(body), node, common.sequence(target), ir.Call(ir.Member(over, "entries"), [], node))


def _switch(node: SgNode) -> Code:
    return ir.Switch(node.field("condition"), [common.labelled_case(case) for case in parts(node.field("body"))])


def _match(node: SgNode) -> Code:
    arms = parts(node.field("body"))
    cases = [ir.Case(parts(arm.field("conditional_expressions")), arm.field("return_expression")) for arm in arms]
    return ir.Switch(node.field("condition"), cases, breakable=False)


def _exit(node: SgNode) -> Code:
    """`exit` prints what it is given."""
    return ir.Block([common.construct("exit", node, first(node)), ir.Exit("raise", None, node)])


def _use(node: SgNode) -> Code:
    names = {}
    for clause in of_kind(node, "namespace_use_clause"):
        full, _, alias = clause.text().lstrip("\\").partition(" as ")
        names[alias or last_part(module_name(full))] = module_name(full)
    return ir.Import(names)


def _property(node: SgNode) -> Code:
    default = node.field("default_value")
    return default and ir.Assign(ir.Name(text_of(node.field("name")).lstrip("$")), default, node)


def _parameter(node: SgNode) -> ir.Parameter:
    return ir.Parameter(node.field("name"), text_of(node.field("type")), variadic=node.kind().startswith("variadic"))


GRAMMAR = Grammar(
    readers=common.table(
        {
            "compound_statement colon_block declaration_list const_declaration property_declaration": common.block,
            "namespace_definition": common.inner("body"),
            "expression_statement parenthesized_expression error_suppression_expression by_ref": first,
            "variable_name name": common.name,
            "relative_scope": lambda _node: ir.Name("$this"),
            "qualified_name": lambda node: ir.Name(module_name(node.text().lstrip("\\"))),
            "boolean": lambda node: ir.Constant(node.text().lower() == "true"),
            "null": common.fixed(None),
            "integer float": common.number,
            "string": common.quoted,
            "nowdoc": common.verbatim,
            "encapsed_string heredoc": _string,
            "member_access_expression nullsafe_member_access_expression": common.member("object", "name"),
            "class_constant_access_expression": lambda node: ir.Member(first(node), text_of(parts(node)[-1])),
            "subscript_expression": _subscript,
            "function_call_expression": common.call("function"),
            "member_call_expression nullsafe_member_call_expression scoped_call_expression": _method_call,
            "object_creation_expression": _creation,
            "argument": _argument,
            "variadic_unpacking": common.spread,
            "array_creation_expression list_literal": common.sequence,
            "array_element_initializer": _entry,
            "sequence_expression": lambda node: ir.Text(parts(node)),
            "echo_statement print_intrinsic": lambda node: common.construct("echo", node, first(node)),
            "include_expression include_once_expression require_expression require_once_expression": lambda node: (
                common.construct("include", node, first(node))
            ),
            "shell_command_expression": lambda node: common.construct("backticks", node, _string(node)),
            "binary_expression": common.binary,
            "unary_op_expression": common.unary,
            "update_expression": common.increment,
            "cast_expression": _cast,
            "conditional_expression": _conditional,
            "assignment_expression augmented_assignment_expression": common.assignment,
            "const_element": lambda node: ir.Assign(first(node), last(node), node),
            "property_element": _property,
            "if_statement": common.chained_choice("body"),
            "for_statement while_statement do_statement": common.conditional_loop,
            "foreach_statement": _foreach,
            "switch_statement": _switch,
            "match_expression": _match,
            "try_statement": common.try_statement,
            "return_statement": common.exit_statement("return"),
            "throw_expression": common.exit_statement("raise"),
            "exit_statement": _exit,
            "break_statement": common.exit_statement("break"),
            "continue_statement": common.exit_statement("continue"),
            "namespace_use_declaration": _use,
            "function_definition method_declaration anonymous_function": common.function,
            "arrow_function": lambda node: common.function(node, implicit_return=True),
            "class_declaration trait_declaration": common.definition,
            "enum_declaration": common.enumeration,
            "text text_interpolation php_tag": common.nothing,
        }
    ),
    read_parameter=_parameter,
    this="$this",
    hoists=True,
)
