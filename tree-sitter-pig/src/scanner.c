// Finds the line breaks that can only come between statements, so that a half-typed statement ends there instead of
// swallowing the next one.

#include "tree_sitter/parser.h"

#include <string.h>

enum Token {
    // Before `alias = OPERATOR`, where the operator may also stand in a block.
    BEFORE_ANY_STATEMENT,
    BEFORE_OUTER_STATEMENT,
    // Between the words of a Grunt command.
    BLANKS,
    // Never produced. It is valid where STORE may continue a statement.
    STORE_MAY_FOLLOW,
    // Never produced. As an extra it is valid everywhere, which makes the parser call the scanner everywhere.
    ANYWHERE,
    // Never produced. It is in no rule, and so is valid only while the parser recovers from an error.
    RECOVERING,
};

// Longer than any keyword, with room for a space on each side.
#define WORD_SIZE 16

static bool is_blank(int32_t c) { return c == ' ' || c == '\t'; }

static bool is_line_break(int32_t c) { return c == '\n' || c == '\r'; }

static bool is_letter(int32_t c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

static bool is_in_name(int32_t c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '_' || c == '$'; }

// Skips spaces and tabs, and returns whether there were any.
static bool pass_blanks(TSLexer *lexer) {
    bool found = is_blank(lexer->lookahead);
    while (is_blank(lexer->lookahead)) {
        lexer->advance(lexer, false);
    }
    return found;
}

// Copies the next name into `word`, in lower case and with a space on each side. Returns whether there was a name.
static bool read_word(TSLexer *lexer, char word[WORD_SIZE]) {
    size_t length = 0;
    word[length++] = ' ';
    while (is_in_name(lexer->lookahead)) {
        if (length < WORD_SIZE - 2) {
            word[length++] = (char)(is_letter(lexer->lookahead) ? lexer->lookahead | 0x20 : lexer->lookahead);
        }
        lexer->advance(lexer, false);
    }
    word[length] = ' ';
    word[length + 1] = '\0';
    return length > 1;
}

static bool is_one_of(const char *word, const char *words) { return strstr(words, word) != NULL; }

static bool before_assignment(TSLexer *lexer) {
    char word[WORD_SIZE];
    lexer->advance(lexer, false);
    while (is_blank(lexer->lookahead) || is_line_break(lexer->lookahead)) {
        lexer->advance(lexer, false);
    }
    read_word(lexer, word);
    if (is_one_of(word, " filter foreach order distinct limit cross ")) {
        lexer->result_symbol = BEFORE_ANY_STATEMENT;
        return true;
    }
    // In a block, `group.key` and `rank` are fields, and `Join(` is a function.
    return is_one_of(word, " load group cogroup join union rank sample cube stream mapreduce native ") &&
           pass_blanks(lexer) && (is_in_name(lexer->lookahead) || lexer->lookahead == '\'');
}

static bool before_statement(TSLexer *lexer, const bool *valid) {
    char word[WORD_SIZE];
    lexer->result_symbol = BEFORE_OUTER_STATEMENT;
    if (!read_word(lexer, word)) {
        return false;
    }
    bool has_blanks = pass_blanks(lexer);
    if (lexer->lookahead == '=') {
        return before_assignment(lexer);
    }
    if (is_one_of(word, " dump describe explain illustrate ")) {
        // These may also name a field.
        bool has_alias = read_word(lexer, word) && !is_one_of(word, " asc desc dense all inner outer end ");
        return has_alias && (lexer->lookahead == ';' || is_line_break(lexer->lookahead) || lexer->eof(lexer));
    }
    bool is_store = is_one_of(word, " store ") && (valid[BEFORE_OUTER_STATEMENT] || !valid[STORE_MAY_FOLLOW]);
    return (is_store || is_one_of(word, " split assert define import register ")) && has_blanks &&
           lexer->lookahead != '(';
}

bool tree_sitter_pig_external_scanner_scan(void *payload, TSLexer *lexer, const bool *valid) {
    (void)payload;
    bool has_blanks = pass_blanks(lexer);
    if (!is_line_break(lexer->lookahead)) {
        bool is_command = valid[BLANKS] && !valid[RECOVERING];
        lexer->result_symbol = BLANKS;
        // A command's name may be an alias, or the name of a macro.
        return has_blanks && is_command && lexer->lookahead != '=' && lexer->lookahead != '(';
    }
    while (is_blank(lexer->lookahead) || is_line_break(lexer->lookahead)) {
        lexer->advance(lexer, false);
    }
    lexer->mark_end(lexer);
    return before_statement(lexer, valid);
}

void *tree_sitter_pig_external_scanner_create(void) { return NULL; }

void tree_sitter_pig_external_scanner_destroy(void *payload) { (void)payload; }

unsigned tree_sitter_pig_external_scanner_serialize(void *payload, char *buffer) {
    (void)payload;
    (void)buffer;
    return 0;
}

void tree_sitter_pig_external_scanner_deserialize(void *payload, const char *buffer, unsigned length) {
    (void)payload;
    (void)buffer;
    (void)length;
}
