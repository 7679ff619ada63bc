-- Neovim finds a server's diagnostics and edits by the buffer's name, so a script without one borrows a name.

local M = {}

local PREFIX = 'untitled://pig/'

local function is_untitled(buffer) return vim.startswith(vim.api.nvim_buf_get_name(buffer), PREFIX) end

--- It may now lie in another project, with other settings and trust.
local function attach_again(buffer)
  for _, client in ipairs(vim.lsp.get_clients({ name = 'snout', bufnr = buffer })) do
    vim.lsp.buf_detach_client(buffer, client.id)
  end
  vim.schedule(function()
    -- Renaming leaves an empty buffer behind under the old name.
    local husk = vim.fn.bufnr('^' .. PREFIX .. buffer .. '$')
    if husk ~= -1 and husk ~= buffer then vim.api.nvim_buf_delete(husk, {}) end
    if not vim.api.nvim_buf_is_loaded(buffer) then return end
    vim.api.nvim_buf_call(buffer, function() vim.cmd.doautocmd('<nomodeline>', 'FileType', vim.bo.filetype) end)
  end)
end

--- Keeps `:write` as it is for a buffer without a name: it needs a file, and the buffer then is that file.
local function give_way_to_a_file(buffer)
  local group = vim.api.nvim_create_augroup('snout.untitled.' .. buffer, {})
  local function on(event, callback)
    vim.api.nvim_create_autocmd(event, { group = group, buffer = buffer, nested = true, callback = callback })
  end
  on('BufWriteCmd', function(event)
    if event.match == PREFIX .. buffer then return vim.notify('E32: No file name', vim.log.levels.ERROR) end
    vim.api.nvim_buf_set_name(buffer, event.match)
    -- Neovim has refused already if the file exists and the user gave no `!`.
    vim.cmd('write!' .. vim.v.cmdarg)
  end)
  on('BufFilePre', function()
    vim.api.nvim_del_augroup_by_id(group)
    attach_again(buffer)
  end)
end

--- Names a buffer that has no name, and says whether it has a borrowed one.
function M.adopt(buffer)
  if vim.api.nvim_buf_get_name(buffer) == '' then
    vim.api.nvim_buf_set_name(buffer, PREFIX .. buffer)
    give_way_to_a_file(buffer)
  end
  return is_untitled(buffer)
end

return M
