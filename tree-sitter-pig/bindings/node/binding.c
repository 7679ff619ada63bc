// Gives the parser to the `tree-sitter` package of Node.js.

#include <node_api.h>

const void *tree_sitter_pig(void);

// The `tree-sitter` package takes only a pointer with this tag for a language.
static const napi_type_tag LANGUAGE_TAG = {0x8AF2E5212AD58ABF, 0xD5006CAD83ABBA16};

NAPI_MODULE_INIT() {
    napi_value language;
    if (napi_create_external(env, (void *)tree_sitter_pig(), NULL, NULL, &language) != napi_ok ||
        napi_type_tag_object(env, language, &LANGUAGE_TAG) != napi_ok ||
        napi_set_named_property(env, exports, "language", language) != napi_ok) {
        napi_throw_error(env, NULL, "cannot export the Pig parser");
        return NULL;
    }
    return exports;
}
