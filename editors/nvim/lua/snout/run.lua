-- Takes a run from the request to the results window.

local answers = require('snout.answers')
local config = require('snout.config')
local job = require('snout.job')
local render = require('snout.render')
local request = require('snout.request')
local window = require('snout.window')

local M = {}

local namespace = vim.api.nvim_create_namespace('snout.run')
--- The last run's buffer and argument, and the mark that follows its lines through edits.
local last

local function remember(buffer, argument)
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  -- Trust is given for one run.
  last = { buffer = buffer, argument = vim.tbl_extend('force', argument, { trust = false }) }
  local range = argument.range
  if not range then return end
  local line_after = range['end'].line + (range['end'].character > 0 and 1 or 0)
  local extent = { end_row = line_after, end_col = 0, invalidate = true, strict = false }
  last.mark = vim.api.nvim_buf_set_extmark(buffer, namespace, range.start.line, 0, extent)
end

--- Where the lines of the last run are now, unless they have been deleted.
local function moved_range()
  local found = vim.api.nvim_buf_get_extmark_by_id(last.buffer, namespace, last.mark, { details = true })
  local first, mark = found[1], found[3]
  if not first or mark.invalid then return end
  local line_after = math.max(first + 1, mark.end_row + (mark.end_col > 0 and 1 or 0))
  return { start = { line = first, character = 0 }, ['end'] = { line = line_after, character = 0 } }
end

function M.start(buffer, argument)
  remember(buffer, argument)
  local own = last
  local function retry(more)
    if last == own then M.again(vim.tbl_extend('keep', more, { trust = argument.trust })) end
  end
  local function finish(failure, answer)
    if not failure then return window.show(render.answer(answer, answers.of(buffer).params)) end
    window.show(render.failure(failure))
    answers.ask(buffer, failure, retry)
  end
  local bounded = vim.tbl_extend('keep', argument, { limit = config.options.rows, seconds = config.options.seconds })
  job.start(buffer, 'snout.fingerprint', request.for_run(buffer, {}), function(_, fingerprint)
    job.start(buffer, 'snout.run', request.for_run(buffer, bounded), finish, fingerprint)
  end)
end

local function has_last_run() return last and vim.api.nvim_buf_is_loaded(last.buffer) end

--- Repeats the last run, with any fields to add to its argument.
function M.again(more)
  if not has_last_run() then return vim.notify('There is no run to repeat.', vim.log.levels.WARN) end
  local argument = vim.tbl_extend('force', last.argument, more or {})
  argument.range = last.mark and moved_range()
  -- An alias is found by its name too.
  if last.mark and not argument.range and not argument.alias then
    return vim.notify('That statement is no longer in the script.', vim.log.levels.WARN)
  end
  M.start(last.buffer, argument)
end

--- Asks again for one parameter or input, and repeats the last run if that was of the same script.
function M.change(buffer)
  if vim.bo[buffer].filetype == 'snout-results' and has_last_run() then buffer = last.buffer end
  answers.change(buffer, function()
    if has_last_run() and last.buffer == buffer then M.again() end
  end)
end

return M
