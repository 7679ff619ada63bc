-- The split that shows the last run.

local render = require('snout.render')

local M = {}

local namespace = vim.api.nvim_create_namespace('snout.results')
--- `changed` is what has changed since the run that gave `content`, if anything has.
local buffer, content, changed, shown = nil, {}, nil, {}

local function show_details()
  local details = shown[vim.fn.line('.')].details
  if details then vim.lsp.util.open_floating_preview(details(), '', { focus_id = 'snout.details' }) end
end

local function create()
  if buffer and vim.api.nvim_buf_is_valid(buffer) then vim.api.nvim_buf_delete(buffer, { force = true }) end
  buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, 'snout://results')
  vim.bo[buffer].undolevels = -1
  vim.keymap.set('n', 'q', '<Cmd>close<CR>', { buffer = buffer, desc = 'Close the results' })
  vim.keymap.set('n', '<C-c>', '<Cmd>SnoutCancel<CR>', { buffer = buffer, desc = 'Stop the run' })
  vim.keymap.set('n', 'K', show_details, { buffer = buffer, desc = "Show the row's cells in full" })
  vim.bo[buffer].filetype = 'snout-results'
end

--- The cursor stays in the script.
function M.open()
  if not (buffer and vim.api.nvim_buf_is_loaded(buffer)) then create() end
  if vim.fn.bufwinid(buffer) ~= -1 then return end
  local height = math.max(5, math.floor(vim.o.lines / 3))
  local window = vim.api.nvim_open_win(buffer, false, { split = 'below', win = -1, height = height, style = 'minimal' })
  vim.wo[window][0].wrap = false
end

local function draw()
  if not vim.api.nvim_buf_is_loaded(buffer) then return end
  local lines = changed and render.outdated(content, changed) or content
  shown = lines
  local function text(line)
    return table.concat(vim.iter(ipairs(line)):map(function(_, chunk) return chunk[1] end):totable())
  end
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.tbl_map(text, lines))
  vim.bo[buffer].modifiable = false
  for number, line in ipairs(lines) do
    local column = 0
    for _, chunk in ipairs(line) do
      local mark = { end_col = column + #chunk[1], hl_group = chunk[2] }
      if chunk[2] then vim.api.nvim_buf_set_extmark(buffer, namespace, number - 1, column, mark) end
      column = mark.end_col
    end
  end
end

function M.show(lines)
  content = lines
  draw()
end

function M.mark_outdated(what)
  changed = what
  draw()
end

return M
