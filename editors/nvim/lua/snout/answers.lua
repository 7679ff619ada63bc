-- Asks for what a run lacks. Parameters and inputs are remembered for the buffer, and trust only for the run.

local config = require('snout.config')

local M = {}

function M.of(buffer)
  local given = vim.b[buffer].snout_answers or {}
  return { params = config.strings(given.params or {}), inputs = config.strings(given.inputs or {}) }
end

function M.forget(buffer) vim.b[buffer].snout_answers = nil end

local function remember(buffer, kind, name, value)
  local given = M.of(buffer)
  given[kind][name] = value
  vim.b[buffer].snout_answers = given
end

--- Calls `retry`, with any fields to add to the run's argument, if the user supplies what the failure names.
function M.ask(buffer, failure, retry)
  local missing = type(failure.data) == 'table' and failure.data or {}
  if missing.reason == 'needsParameter' then
    vim.ui.input({ prompt = ('Value of $%s: '):format(missing.name) }, function(value)
      if not value then return end
      remember(buffer, 'params', missing.name, value)
      retry({})
    end)
  elseif missing.reason == 'needsInput' then
    vim.ui.input({ prompt = ('Local data in place of %s: '):format(missing.name), completion = 'file' }, function(path)
      if not path or path == '' then return end
      remember(buffer, 'inputs', missing.name, vim.fs.abspath(path))
      retry({})
    end)
  elseif missing.reason == 'needsTrust' then
    vim.ui.select({ 'No', 'Yes, this once' }, { prompt = failure.message .. '. Run it?' }, function(_, index)
      if index == 2 then retry({ trust = true }) end
    end)
  end
end

return M
