-- Works on job.pig as a user would, and prints what it saw as JSON.

local function wait_for(what, look)
  local found
  assert(vim.wait(120000, function() found = look(); return found end, 10), 'Neovim never got ' .. what)
  return found
end

local seen = {}
vim.cmd('filetype on | edit job.pig')

seen.diagnostics = vim.tbl_map(function(found)
  return { code = found.code, line = found.lnum, column = found.col }
end, wait_for('a diagnostic', function()
  local found = vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
  return #found > 0 and found
end))

vim.api.nvim_win_set_cursor(0, { 2, 3 })
vim.lsp.buf.hover()
local popup = wait_for('a hover', function() return vim.b.lsp_floating_preview end)
seen.hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(popup), 0, -1, false), '\n')

local typed = 'totals = FOREACH by_shop GENERATE group, SUM(sales.'
vim.api.nvim_buf_set_lines(0, 3, 3, false, { typed })
local answers = vim.lsp.buf_request_sync(0, 'textDocument/completion', {
  textDocument = vim.lsp.util.make_text_document_params(),
  position = { line = 3, character = #typed },
}, 120000)
seen.completions = vim.tbl_map(function(item) return item.label end, select(2, next(answers)).result.items)

vim.api.nvim_buf_set_text(0, 3, #typed, 3, #typed, { 'price) AS total;' })
vim.notify = function(message) seen.printed = message end
vim.cmd('4SnoutRun')
wait_for('rows', function() return seen.printed end)

io.stdout:write(vim.json.encode(seen))
