-- The one run or test that the results window is waiting for, or shows.

local render = require('snout.render')
local request = require('snout.request')
local watch = require('snout.watch')
local window = require('snout.window')

local M = {}

local cancel = function() return false end
local stop_watching = function() end

function M.cancel()
  if cancel() then window.show(render.message('The run was cancelled.', 'SnoutNote')) end
end

--- Sends a command in place of any that is under way. `fingerprint` is that of the script just before.
function M.start(buffer, command, argument, on_end, fingerprint)
  local client = request.client(buffer)
  if not client then
    return vim.notify('snout is not attached to this buffer; see :checkhealth snout', vim.log.levels.ERROR)
  end
  cancel()
  stop_watching()
  window.open()
  window.mark_outdated(nil)
  stop_watching = watch.start(buffer, fingerprint, window.mark_outdated)

  local first_rows = {}
  local function show_progress(message)
    local text = ('Running%s (:SnoutCancel stops it)'):format(message and ': ' .. message or '…')
    window.show(vim.list_extend(render.message(text, 'SnoutNote'), first_rows))
  end
  local function show_first_rows(results)
    first_rows = render.first_rows(results)
    show_progress()
  end
  show_progress()
  local listener = { on_progress = show_progress, on_results = show_first_rows }
  cancel = request.send(client, buffer, command, argument, on_end, listener)
end

return M
