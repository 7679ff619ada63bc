local config = require('snout.config')

---@type vim.lsp.Config
return {
  cmd = config.command(),
  filetypes = { 'pig' },
  -- Trust goes by a server's root, so scripts outside any project must not share a server.
  root_dir = function(buffer, start)
    local name = vim.api.nvim_buf_get_name(buffer)
    if name == '' then return end
    start(vim.fs.root(buffer, 'snout.toml') or vim.fs.root(buffer, '.git') or vim.fs.dirname(name))
  end,
  before_init = function(params, client)
    local options = config.options
    params.initializationOptions = vim.tbl_extend('keep', client.init_options or {}, {
      trust = config.trusts(client.root_dir),
      strict = options.strict,
      params = config.strings(options.params),
    })
  end,
  commands = {
    ['snout.run'] = function(command, context)
      local lens = command.arguments[1]
      require('snout.run').start(context.bufnr, { range = lens.range, alias = lens.alias })
    end,
  },
}
