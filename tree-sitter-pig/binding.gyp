{
  "targets": [
    {
      "target_name": "tree_sitter_pig",
      "sources": ["bindings/node/binding.c", "src/parser.c", "src/scanner.c"],
      "include_dirs": ["src"],
      "defines": ["NAPI_VERSION=8"],
      "cflags_c": ["-std=c11"],
      "msvs_settings": {"VCCLCompilerTool": {"AdditionalOptions": ["/std:c11", "/utf-8"]}}
    }
  ]
}
