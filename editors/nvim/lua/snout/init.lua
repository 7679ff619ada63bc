local M = {}

local HIGHLIGHTS = {
  SnoutAlias = 'Title',
  SnoutColumn = 'Identifier',
  SnoutNote = 'Comment',
  SnoutNull = 'Special',
  SnoutOutdated = 'NonText',
  SnoutRule = 'NonText',
  SnoutPassed = 'DiagnosticOk',
  SnoutWarning = 'DiagnosticWarn',
  SnoutError = 'DiagnosticError',
}

local function define_commands()
  local function command(name, options, act)
    vim.api.nvim_create_user_command(name, function(given) act(vim.api.nvim_get_current_buf(), given) end, options)
  end
  local function lines(first, last)
    return { start = { line = first - 1, character = 0 }, ['end'] = { line = last, character = 0 } }
  end
  command('SnoutRun', { range = true, desc = 'Run the lines, or the whole script' }, function(buffer, given)
    local argument = given.range == 0 and { show = 'outputs' } or { range = lines(given.line1, given.line2) }
    require('snout.run').start(buffer, argument)
  end)
  local function preview(examples)
    return function(buffer, given)
      local argument = given.args == '' and { range = lines(vim.fn.line('.'), vim.fn.line('.')) }
        or { alias = given.args }
      argument.examples = given.bang and 'never' or examples
      require('snout.run').start(buffer, argument)
    end
  end
  command('SnoutPreview', { nargs = '?', bang = true, desc = "Show an alias's rows" }, preview('withoutData'))
  command('SnoutIllustrate', { nargs = '?', desc = 'Show example rows at each step to an alias' }, preview('always'))
  command(
    'SnoutTest',
    { bang = true, desc = "Run the test at the cursor, the fixture file (!), or the script's fixtures" },
    function(buffer, given) require('snout.fixtures').start(buffer, not given.bang and vim.fn.line('.') - 1 or nil) end
  )
  command(
    'SnoutDiff',
    { nargs = '?', desc = 'Compare the results with those of the last commit, or of a revision' },
    function(buffer, given) require('snout.compare').start(buffer, given.args == '' and 'HEAD' or given.args) end
  )
  command(
    'SnoutPySpark',
    { desc = 'Show the script as PySpark' },
    function(buffer) require('snout.translation').show(buffer) end
  )
  command('SnoutAgain', { desc = 'Repeat the last run' }, function() require('snout.run').again() end)
  command(
    'SnoutChange',
    { desc = 'Change one parameter or input, and run again' },
    function(buffer) require('snout.run').change(buffer) end
  )
  command('SnoutCancel', { desc = 'Stop the run' }, function() require('snout.job').cancel() end)
  command(
    'SnoutLive',
    { desc = 'Toggle rows under each alias' },
    function(buffer) require('snout.live').toggle(buffer) end
  )
  command(
    'SnoutForget',
    { desc = 'Forget the parameters and inputs that were asked for' },
    function(buffer) require('snout.answers').forget(buffer) end
  )
end

local function show_lenses(buffer, group)
  if vim.lsp.codelens.enable then return vim.lsp.codelens.enable(true, { bufnr = buffer }) end
  local function refresh() vim.lsp.codelens.refresh({ bufnr = buffer }) end
  vim.api.nvim_create_autocmd({ 'TextChanged', 'InsertLeave' }, { group = group, buffer = buffer, callback = refresh })
  refresh()
end

--- See `:help snout-options`. It may be called again, with other options.
function M.setup(options)
  vim.g.loaded_snout = true
  if vim.fn.has('nvim-0.11') == 0 then return vim.notify('snout needs Neovim 0.11 or later', vim.log.levels.ERROR) end
  local config = require('snout.config')
  config.set(options or {})

  vim.filetype.add({ extension = { pig = 'pig', piglet = 'pig' }, filename = { ['.pigbootup'] = 'pig' } })
  for name, link in pairs(HIGHLIGHTS) do
    vim.api.nvim_set_hl(0, name, { link = link, default = true })
  end
  define_commands()
  -- Plugin managers index only a `doc` folder at the top of a repository.
  if not vim.uv.fs_stat(config.folder .. '/doc/tags') then
    pcall(vim.cmd.helptags, vim.fn.fnameescape(config.folder .. '/doc'))
  end

  local group = vim.api.nvim_create_augroup('snout', {})
  vim.api.nvim_create_autocmd('FileType', {
    group = group,
    pattern = 'pig',
    callback = function(event)
      if config.options.highlight then require('snout.parser').highlight(event.buf) end
    end,
  })
  vim.api.nvim_create_autocmd('LspAttach', {
    group = group,
    callback = function(event)
      if vim.lsp.get_client_by_id(event.data.client_id).name ~= 'snout' then return end
      if config.options.lens then show_lenses(event.buf, group) end
      if config.options.live and vim.bo[event.buf].filetype == 'pig' then require('snout.live').enable(event.buf) end
    end,
  })
  if options and options.cmd then vim.lsp.config('snout', { cmd = config.command() }) end
  -- The server logs to standard error, which Neovim copies to its LSP log.
  if config.options.log ~= 'off' then vim.lsp.config('snout', { cmd_env = { SNOUT_LOG = config.options.log } }) end
  vim.lsp.enable('snout')
end

return M
