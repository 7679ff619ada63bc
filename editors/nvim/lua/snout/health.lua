local config = require('snout.config')
local parser = require('snout.parser')

local M = {}

local function check_server()
  vim.health.start('Server')
  local command = vim.lsp.config.snout.cmd
  if type(command) ~= 'table' then return vim.health.info('It is started by a function of yours.') end
  if vim.fn.executable(command[1]) == 0 then
    local install = 'cargo install --locked --path ' .. vim.fn.shellescape(config.repository .. '/crates/snout')
    return vim.health.error(('`%s` was not found'):format(command[1]), { install, 'or name it in the option `cmd`' })
  end
  local done = vim.system({ command[1], '--version' }, { text = true }):wait()
  if done.code ~= 0 then return vim.health.error(('`%s --version` failed: %s'):format(command[1], done.stderr)) end
  vim.health.ok(('%s, at %s'):format(vim.trim(done.stdout), vim.fn.exepath(command[1])))
  for _, client in ipairs(vim.lsp.get_clients({ name = 'snout' })) do
    local trust = config.trusts(client.root_dir) and 'trusted' or "not trusted: a script's own code is asked about"
    vim.health.info(('Running in %s (%s)'):format(client.root_dir, trust))
  end
end

local function check_parser()
  vim.health.start('Highlighting')
  if not config.options.highlight then
    vim.health.info('It is turned off.')
  elseif parser.state == 'ready' then
    vim.health.ok('The tree-sitter parser is loaded.')
  elseif parser.state == 'failed' then
    vim.health.error('The tree-sitter parser cannot be built: ' .. parser.problem)
  elseif parser.compiler() then
    vim.health.ok(
      ('The tree-sitter parser is built with %s when the first script is opened.'):format(parser.compiler())
    )
  else
    vim.health.warn('There is no C compiler to build the tree-sitter parser.', 'Install cc, gcc or clang.')
  end
end

function M.check()
  check_server()
  check_parser()
end

return M
