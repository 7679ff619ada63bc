-- The one run or test that the results window is waiting for.

local render = require('snout.render')
local request = require('snout.request')
local window = require('snout.window')

local M = {}

local cancel = function() return false end

function M.cancel()
  if cancel() then window.show(render.message('The run was cancelled.', 'SnoutNote')) end
end

local function show_progress(message)
  window.show(
    render.message(('Running%s (:SnoutCancel stops it)'):format(message and ': ' .. message or '…'), 'SnoutNote')
  )
end

--- Sends a command in place of any that is under way.
function M.start(buffer, command, argument, on_end)
  local client = request.client(buffer)
  if not client then
    return vim.notify('snout is not attached to this buffer; see :checkhealth snout', vim.log.levels.ERROR)
  end
  cancel()
  window.open()
  show_progress()
  cancel = request.send(client, buffer, command, argument, on_end, show_progress)
end

return M
