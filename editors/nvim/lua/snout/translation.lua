-- Shows a buffer as PySpark, in a split beside it that follows its edits.

local request = require('snout.request')

local M = {}

--- The buffer that shows each script's translation, while it is open.
local shown = {}

local function fill(script, on_filled)
  local client = request.client(script)
  if not client then return vim.notify('snout is not attached to this buffer', vim.log.levels.ERROR) end
  request.send(client, script, 'snout.translate', { uri = vim.uri_from_bufnr(script) }, function(failure, answer)
    if failure then return vim.notify(failure.message, vim.log.levels.ERROR) end
    on_filled(vim.split(answer.text, '\n', { trimempty = true }))
  end)
end

local function write(buffer, lines)
  if not vim.api.nvim_buf_is_valid(buffer) then return end
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modifiable = false
end

local function create(script)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden, vim.bo[buffer].filetype = 'wipe', 'python'
  vim.keymap.set('n', 'q', '<Cmd>close<CR>', { buffer = buffer, desc = 'Close the translation' })
  vim.api.nvim_create_autocmd({ 'TextChanged', 'InsertLeave' }, {
    buffer = script,
    callback = function()
      -- Returning true deletes the autocommand.
      if not vim.api.nvim_buf_is_valid(buffer) then return true end
      fill(script, function(lines) write(buffer, lines) end)
    end,
  })
  vim.api.nvim_open_win(buffer, false, { split = 'right' })
  return buffer
end

function M.show(script)
  fill(script, function(lines)
    if not (shown[script] and vim.api.nvim_buf_is_valid(shown[script])) then shown[script] = create(script) end
    write(shown[script], lines)
  end)
end

return M
