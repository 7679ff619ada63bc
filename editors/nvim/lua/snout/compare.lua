-- Shows what `snout diff --since HEAD` says of a buffer, saved or not.

local config = require('snout.config')

local M = {}

local function show(report)
  vim.cmd('botright new')
  vim.bo.buftype, vim.bo.bufhidden, vim.bo.swapfile = 'nofile', 'wipe', false
  vim.api.nvim_buf_set_lines(0, 0, -1, false, vim.split(vim.trim(report), '\r?\n'))
  vim.bo.modifiable, vim.wo.wrap = false, false
  vim.keymap.set('n', 'q', '<Cmd>close<CR>', { buffer = true })
end

function M.start(buffer, revision)
  local path = vim.api.nvim_buf_get_name(buffer)
  if path == '' then return vim.notify('this buffer has no file to compare with', vim.log.levels.ERROR) end
  local command = { config.command()[1], 'diff', '--since=' .. revision, '--stdin-filename', path }
  for name, value in pairs(config.options.params) do
    table.insert(command, ('--param=%s=%s'):format(name, value))
  end
  local options = { cwd = vim.fs.dirname(path), stdin = vim.api.nvim_buf_get_lines(buffer, 0, -1, false) }
  vim.system(command, options, vim.schedule_wrap(function(result) show(result.stdout .. result.stderr) end))
end

return M
