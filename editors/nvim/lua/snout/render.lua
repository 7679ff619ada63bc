-- Turns results into lines. A line is a list of `{ text, highlight }`, as virtual text is.

local M = {}

local WIDEST_CELL = 60
local NUMBER_TYPES = { int = true, long = true, float = true, double = true, biginteger = true, bigdecimal = true }
local ESCAPES = { ['\n'] = '\\n', ['\r'] = '\\r', ['\t'] = '\\t' }

--- JSON's null is `vim.NIL` in lists, and in some versions of Neovim in objects too.
local function present(value)
  if value ~= vim.NIL then return value end
end

local function one_line(text)
  return (text:gsub('%c', function(character) return ESCAPES[character] or ('\\x%02x'):format(character:byte()) end))
end

local function clipped(text)
  local kept = vim.fn.strcharpart(text, 0, WIDEST_CELL, true)
  if kept == text and vim.api.nvim_strwidth(text) <= WIDEST_CELL then return text end
  while vim.api.nvim_strwidth(kept) >= WIDEST_CELL do
    kept = vim.fn.slice(kept, 0, -1)
  end
  return kept .. '…'
end

local function cell(value)
  if value == vim.NIL then return { '∅', 'SnoutNull' } end
  return { clipped(one_line(value or '')) }
end

--- One for each cell of the widest row, since rows without a schema may be of any width.
local function headings(result)
  local columns, all = present(result.columns) or {}, {}
  for index = 1, vim.iter(result.rows):fold(#columns, function(widest, row) return math.max(widest, #row) end) do
    local column = columns[index] or {}
    all[index] = { name = present(column.name) or '$' .. index - 1, type = column.type or '' }
  end
  return all
end

local function aligned(grid, columns)
  local widths = {}
  for _, cells in ipairs(grid) do
    for index, chunk in ipairs(cells) do
      widths[index] = math.max(widths[index] or 0, vim.api.nvim_strwidth(chunk[1]))
    end
  end
  local function line(cells)
    local chunks = {}
    for index, chunk in ipairs(cells) do
      local padding = (' '):rep(widths[index] - vim.api.nvim_strwidth(chunk[1]))
      if index > 1 then table.insert(chunks, { ' │ ', 'SnoutRule' }) end
      if NUMBER_TYPES[columns[index].type] then
        table.insert(chunks, { padding .. chunk[1], chunk[2] })
      else
        table.insert(chunks, { chunk[1] .. (index < #cells and padding or ''), chunk[2] })
      end
    end
    return chunks
  end
  return vim.tbl_map(line, grid), widths
end

local function names(columns)
  return vim.tbl_map(function(column) return { column.name, 'SnoutColumn' } end, columns)
end

local function add_rows(grid, result, columns)
  for _, row in ipairs(result.rows) do
    table.insert(grid, vim.iter(ipairs(columns)):map(function(index) return cell(row[index]) end):totable())
  end
  return grid
end

local function row_count(result)
  local all = result.truncated and present(result.steps[#result.steps].rows)
  local noun = result.isExample and 'example row' or 'row'
  local count = all and ('%d of %d %ss'):format(#result.rows, all, noun)
    or ('%d %s%s'):format(#result.rows, noun, #result.rows == 1 and '' or 's')
  local origin = vim.list_contains(result.madeUp or {}, true) and ', from made-up data' or ''
  return (result.truncated and 'first ' .. count or count) .. origin
end

local function why_empty(result)
  if result.isExample then return { { 'No example rows were found.', 'SnoutWarning' } } end
  local step = vim.iter(result.steps):find(function(step) return step.rows == 0 end)
  if not step then return { { 'No rows.', 'SnoutWarning' } } end
  local alias = present(step.alias) and ' of ' .. step.alias or ''
  return { { ('No rows: the %s%s gave none.'):format(step.operator, alias), 'SnoutWarning' } }
end

local function section(result)
  local stored = present(result.stored) and (', for %s (not written)'):format(one_line(result.stored)) or ''
  local steps = vim.tbl_map(
    function(step) return ('%s %s'):format(present(step.alias) or step.operator, present(step.rows) or '…') end,
    result.steps
  )
  local lines = {
    { { result.alias, 'SnoutAlias' }, { '  ' .. row_count(result) .. stored, 'SnoutNote' } },
    { { table.concat(steps, ' › '), 'SnoutNote' } },
  }
  local columns = headings(result)
  if #columns > 0 then
    local types = vim.tbl_map(function(column) return { clipped(column.type), 'SnoutNote' } end, columns)
    local grid, widths = aligned(add_rows({ names(columns), types }, result, columns), columns)
    for index, row in ipairs(result.rows) do
      if result.madeUp and result.madeUp[index] then table.insert(grid[index + 2], { '  made up', 'SnoutWarning' }) end
      grid[index + 2].details = function()
        local field = function(at, value) return ('%s: %s'):format(columns[at].name, one_line(present(value) or '∅')) end
        return vim.iter(ipairs(row)):map(field):totable()
      end
    end
    local rules = vim.tbl_map(function(width) return ('─'):rep(width) end, widths)
    table.insert(grid, 3, { { table.concat(rules, '─┼─'), 'SnoutRule' } })
    if not present(result.columns) then table.remove(grid, 2) end
    vim.list_extend(lines, grid)
  end
  if #result.rows == 0 then table.insert(lines, why_empty(result)) end
  return lines
end

function M.message(text, highlight)
  return vim.tbl_map(function(line) return { { one_line(line), highlight } } end, vim.split(text, '\n'))
end

local function printed(text)
  if not text then return {} end
  return vim.list_extend(M.message("Printed by the script's own code:", 'SnoutNote'), M.message(vim.trim(text)))
end

function M.failure(failure)
  local text = type(failure.data) == 'table' and failure.data.printed or nil
  return vim.list_extend(M.message(failure.message, 'SnoutError'), printed(text))
end

local function add_sections(lines, results)
  for _, result in ipairs(results) do
    if #lines > 0 then table.insert(lines, {}) end
    vim.list_extend(lines, section(result))
  end
  return lines
end

function M.first_rows(results)
  local note = 'These are the first rows. The run may still fail on a later one.'
  return add_sections(M.message(note, 'SnoutNote'), results)
end

local function dimmed(lines)
  local copy = vim.deepcopy(lines)
  for _, line in ipairs(copy) do
    for _, chunk in ipairs(line) do
      chunk[2] = 'SnoutOutdated'
    end
  end
  return copy
end

function M.outdated(lines, changed)
  local banner = ('Out of date: %s changed since this run (:SnoutAgain)'):format(changed)
  return vim.list_extend(M.message(banner, 'SnoutWarning'), dimmed(lines))
end

--- A line of a table also has `details`, which gives its cells in full.
function M.answer(answer, params)
  local lines, supplied = {}, {}
  for name, value in vim.spairs(params) do
    table.insert(supplied, ('$%s = %s'):format(name, value))
  end
  for written, path in vim.spairs(answer.inputs or {}) do
    table.insert(supplied, ('%s → %s'):format(written, path))
  end
  if #supplied > 0 then
    lines = M.message(('With %s (:SnoutChange)'):format(table.concat(supplied, ', ')), 'SnoutNote')
  end
  for _, warning in ipairs(answer.warnings) do
    vim.list_extend(lines, M.message(warning, 'SnoutWarning'))
  end
  local examples = answer.examples or { absent = {}, steps = {} }
  if #examples.absent > 0 then
    local note = 'Counts and totals cover only these example rows (:SnoutPreview! asks for local data)'
    vim.list_extend(lines, M.message(note, 'SnoutNote'))
  end
  vim.list_extend(lines, printed(answer.printed))
  add_sections(lines, answer.results)
  add_sections(lines, examples.steps)
  return #answer.results > 0 and lines or M.message('There is no such relation to show.', 'SnoutNote')
end

--- A line for each test, with the reasons under one that did not pass, after a line that counts them.
function M.tests(files)
  local lines, counts = {}, { passed = 0, failed = 0 }
  for _, file in ipairs(files) do
    vim.list_extend(lines, { {}, { { one_line(vim.fn.fnamemodify(file.path, ':~:.')), 'SnoutAlias' } } })
    for _, result in ipairs(file.results) do
      local outcome = result.status == 'passed' and 'passed' or 'failed'
      counts[outcome] = counts[outcome] + 1
      local mark = outcome == 'passed' and { '✓ ', 'SnoutPassed' } or { '✗ ', 'SnoutError' }
      table.insert(lines, { mark, { one_line(result.name) } })
      for _, failure in ipairs(result.failures) do
        local text = vim.trim(('%s\n%s'):format(failure.message, present(failure.table) or ''))
        vim.list_extend(lines, M.message('    ' .. text:gsub('\n', '\n    ')))
      end
    end
  end
  local summary = ('%d passed, %d failed'):format(counts.passed, counts.failed)
  table.insert(lines, 1, { { summary, counts.failed == 0 and counts.passed > 0 and 'SnoutPassed' or 'SnoutError' } })
  return lines
end

--- The few lines that go under a statement.
function M.live(result)
  local columns = headings(result)
  local lines = #result.rows == 0 and { why_empty(result) }
    or aligned(add_rows({ names(columns) }, result, columns), columns)
  if #result.rows > 0 then table.insert(lines, { { ('└ %s: %s'):format(result.alias, row_count(result)) } }) end
  for _, line in ipairs(lines) do
    table.insert(line, 1, { '    ' })
    for _, chunk in ipairs(line) do
      if chunk[2] == nil or chunk[2] == 'SnoutColumn' then chunk[2] = 'SnoutNote' end
    end
  end
  return lines
end

function M.no_live_rows(reason) return { { { '    No rows: ' .. one_line(reason), 'SnoutWarning' } } } end

--- Live rows that may not be the current ones.
function M.doubtful(lines, doubt)
  local copy = dimmed(lines)
  table.insert(copy[#copy], { (' (%s)'):format(doubt), 'SnoutWarning' })
  return copy
end

return M
