local config = require('snout.config')

---@type vim.lsp.Config
return {
  cmd = config.command(),
  filetypes = { 'pig', 'toml' },
  -- Trust goes by a server's root, so scripts outside any project must not share a server.
  root_dir = function(buffer, start)
    if vim.bo[buffer].filetype == 'toml' and not require('snout.fixtures').is_fixture(buffer) then return end
    local folder = require('snout.untitled').adopt(buffer) and vim.fn.getcwd()
      or vim.fs.dirname(vim.api.nvim_buf_get_name(buffer))
    start(vim.fs.root(folder, 'snout.toml') or vim.fs.root(folder, '.git') or folder)
  end,
  before_init = function(params, client)
    local options = config.options
    params.initializationOptions = vim.tbl_extend('keep', client.init_options or {}, {
      trust = config.trusts(client.root_dir),
      strict = options.strict,
      params = config.strings(options.params),
    })
  end,
  handlers = {
    ['snout/partialResults'] = function(_, params) require('snout.request').receive_results(params) end,
  },
  commands = {
    ['snout.run'] = function(command, context)
      local lens = command.arguments[1]
      require('snout.run').start(context.bufnr, { range = lens.range, alias = lens.alias })
    end,
    ['snout.createTest'] = function(command, context)
      require('snout.fixtures').create(context.bufnr, { position = command.arguments[1].position })
    end,
    ['snout.test'] = function(command, context)
      local lens = command.arguments[1]
      require('snout.fixtures').run(context.bufnr, { { uri = lens.uri, names = lens.names } })
    end,
  },
}
