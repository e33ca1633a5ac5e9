/* Text to nodes. Constants are worked out at once, since macros make them pages long. */
#include "decode/perf/tracepoints/words/expression.h"

#include <ctype.h>

enum {
	MOST_DEPTH = 200,
	MOST_NODES = 1024,
	MOST_SYMBOLS = 4096,
	LONGEST_STRING = 100,
};

#define WORD_CHARS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* Where one begins another, the longer comes first. */
static const struct {
	const char *token;
	enum operation operation;
	int precedence;
} operators[] = {
	{ "||", OP_OR_ELSE, 1 },  { "&&", OP_AND_ALSO, 2 },   { "|", OP_OR, 3 },
	{ "^", OP_XOR, 4 },	  { "&", OP_AND, 5 },	      { "==", OP_EQUAL, 6 },
	{ "!=", OP_UNEQUAL, 6 },  { "<<", OP_SHIFT_LEFT, 8 }, { ">>", OP_SHIFT_RIGHT, 8 },
	{ "<=", OP_AT_MOST, 7 },  { ">=", OP_AT_LEAST, 7 },   { "<", OP_LESS, 7 },
	{ ">", OP_MORE, 7 },	  { "+", OP_ADD, 9 },	      { "-", OP_SUBTRACT, 9 },
	{ "*", OP_MULTIPLY, 10 },
};

struct parser {
	struct expressions *all;
	const char *at;
	unsigned depth;
};

const char *skip_string(const char *at)
{
	for (at++; *at && *at != '"'; at++)
		at += *at == '\\' && at[1];
	return at + (*at != '\0');
}

const char *skip_argument(const char *at)
{
	for (size_t depth = 0; *at && (depth || !strchr(",)}", *at));) {
		depth += *at == '(' || *at == '{';
		depth -= *at == ')' || *at == '}';
		at = *at == '"' ? skip_string(at) : at + 1;
	}
	return at;
}

static const char *skip_blanks(const char *at)
{
	return at + strspn(at, " \t\n");
}

static bool take(struct parser *p, const char *token)
{
	p->at = skip_blanks(p->at);
	if (strncmp(p->at, token, strlen(token)) != 0)
		return false;
	p->at += strlen(token);
	return true;
}

static uint32_t last_node(const struct parser *p)
{
	return (uint32_t)p->all->nodes.count - 1;
}

static struct node *node_at(const struct parser *p, uint32_t index)
{
	return &p->all->nodes.items[index];
}

static bool add_node(struct parser *p, struct node node)
{
	vec_push(&p->all->nodes, node);
	return p->all->nodes.count <= MOST_NODES;
}

/* Of the node `left` and the last one. */
static bool add_operation(struct parser *p, enum operation operation, uint32_t left)
{
	struct node *a = node_at(p, left), *b = node_at(p, last_node(p));

	if (a->operation != OP_NUMBER || b->operation != OP_NUMBER)
		return add_node(p, (struct node){ operation, .operands = { left, last_node(p) } });
	a->number = expression_apply(operation, a->number, b->number);
	p->all->nodes.count = left + 1;
	return true;
}

static bool parse_expression(struct parser *p);
static bool parse_operand(struct parser *p);

/* As in -x, which is 0 - x. */
static bool parse_prefixed(struct parser *p, int64_t number, enum operation operation)
{
	const uint32_t left = (uint32_t)p->all->nodes.count;

	return add_node(p, (struct node){ OP_NUMBER, .number = number }) && parse_operand(p) &&
	       add_operation(p, operation, left);
}

static const char *parse_string(struct parser *p)
{
	AUTO(text_free) struct text text = { 0 };

	if (*skip_blanks(p->at) != '"')
		return NULL;
	for (const char *start; *(start = skip_blanks(p->at)) == '"';) {
		p->at = skip_string(start);
		for (const char *at = start + 1; at < p->at - 1; at++)
			text_add_char(&text, *at == '\\' ? *++at : *at);
	}
	return arena_strndup(&p->all->text, text_chars(&text), LONGEST_STRING);
}

/* { VALUE, "NAME" }. One whose value the kernel left as the name of an enum is of no use. */
static void parse_symbol(struct parser *p)
{
	const size_t before = p->all->nodes.count;

	if (take(p, "{") && parse_expression(p) && take(p, ",")) {
		const struct node value = *node_at(p, last_node(p));
		const char *name = value.operation == OP_NUMBER ? parse_string(p) : NULL;

		if (name && p->all->symbols.count < MOST_SYMBOLS)
			vec_push(&p->all->symbols, { value.number, name });
	}
	p->all->nodes.count = before;
}

static bool parse_symbols(struct parser *p, enum operation operation)
{
	struct node node = { operation, .gives_text = true };

	take(p, "_u64");
	if (!take(p, "(") || !parse_expression(p))
		return false;
	node.operands[0] = last_node(p);
	if (operation == OP_FLAGS && !(take(p, ",") && (node.text = parse_string(p))))
		return false;
	node.first_symbol = (uint32_t)p->all->symbols.count;
	while (take(p, ",")) {
		const char *end = skip_argument(p->at);

		parse_symbol(p);
		p->at = end;
	}
	node.symbol_count = (uint32_t)p->all->symbols.count - node.first_symbol;
	return take(p, ")") && add_node(p, node);
}

/* Past a cast, or NULL. Without the kernel's types, "(name) - 1" is told by the name's looks. */
static const char *skip_cast(const char *at)
{
	const char *end = at + strspn(at, WORD_CHARS " *");

	at = skip_blanks(at);
	if (*end != ')' || !(isalpha((uint8_t)*at) || *at == '_'))
		return NULL;
	const char next = *skip_blanks(end + 1);

	return next && (strchr(WORD_CHARS "(~\"", next) || (next == '-' && !isupper((uint8_t)*at)))
		       ? end + 1
		       : NULL;
}

static bool parse_word(struct parser *p)
{
	const bool is_field = take(p, "REC->");
	const char *word = p->at;
	const size_t length = strspn(word, WORD_CHARS);

	p->at += length;
	if (!length)
		return false;
	if (is_field)
		return add_node(p, (struct node){ OP_FIELD, .text = arena_strndup(&p->all->text,
										  word, length) });
	if (isdigit((uint8_t)*word))
		return add_node(
			p, (struct node){ OP_NUMBER, .number = (int64_t)strtoull(word, NULL, 0) });
	if (take(p, "(")) {
		do
			p->at = skip_argument(p->at);
		while (take(p, ","));
		take(p, ")");
	}
	return add_node(p, (struct node){ .operation = OP_UNKNOWN });
}

static bool parse_any_operand(struct parser *p)
{
	const char *string = parse_string(p);

	if (string)
		return add_node(p, (struct node){ OP_STRING, .text = string, .gives_text = true });
	if (take(p, "-"))
		return parse_prefixed(p, 0, OP_SUBTRACT);
	if (take(p, "~"))
		return parse_prefixed(p, -1, OP_XOR);
	if (take(p, "!"))
		return parse_prefixed(p, 0, OP_EQUAL);
	if (take(p, "__print_flags"))
		return parse_symbols(p, OP_FLAGS);
	if (take(p, "__print_symbolic"))
		return parse_symbols(p, OP_SYMBOLIC);
	if (!take(p, "("))
		return parse_word(p);
	const char *after_cast = skip_cast(p->at);

	if (!after_cast)
		return parse_expression(p) && take(p, ")");
	p->at = after_cast;
	return parse_operand(p);
}

static bool parse_deeper(struct parser *p, bool (*parse)(struct parser *p))
{
	p->depth++;
	const bool is_parsed = p->depth < MOST_DEPTH && parse(p);

	p->depth--;
	return is_parsed;
}

static bool parse_operand(struct parser *p)
{
	return parse_deeper(p, parse_any_operand);
}

static bool parse_operations(struct parser *p, int least_precedence)
{
	if (!parse_operand(p))
		return false;
	for (;;) {
		const char *before = p->at;
		const uint32_t left = last_node(p);
		size_t i = 0;

		while (i < COUNT_OF(operators) && !take(p, operators[i].token))
			i++;
		if (i == COUNT_OF(operators) || operators[i].precedence < least_precedence) {
			p->at = before;
			return true;
		}
		if (!parse_operations(p, operators[i].precedence + 1) ||
		    !add_operation(p, operators[i].operation, left))
			return false;
	}
}

static bool parse_choice(struct parser *p)
{
	struct node node = { .operation = OP_CHOICE };

	if (!parse_operations(p, 0))
		return false;
	node.operands[0] = last_node(p);
	if (!take(p, "?"))
		return true;
	for (size_t i = 1; i <= 2; i++) {
		if ((i == 2 && !take(p, ":")) || !parse_expression(p))
			return false;
		node.operands[i] = last_node(p);
		node.gives_text |= node_at(p, last_node(p))->gives_text;
	}
	return add_node(p, node);
}

static bool parse_expression(struct parser *p)
{
	return parse_deeper(p, parse_choice);
}

bool expression_parse(struct expressions *all, const char *at)
{
	struct parser parser = { .all = all, .at = at };

	return parse_expression(&parser) && skip_blanks(parser.at) == skip_argument(at);
}
