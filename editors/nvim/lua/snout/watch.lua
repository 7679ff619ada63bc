-- Notices when the results of a script are out of date.

local request = require('snout.request')

local M = {}

local POLL_MS = 1000
--- Polling takes at most this share of the time, however many files a script reads.
local POLL_SHARE = 0.1

local function what_changed(before, now)
  if before.configuration ~= now.configuration then return 'a parameter or the configuration' end
  for name in vim.spairs(vim.tbl_extend('force', before.files, now.files)) do
    if before.files[name] ~= now.files[name] then return name end
  end
end

--- Calls `on_change` once, with what has changed, and gives a function that ends the watch.
--- Without the `fingerprint` from before the run, it watches only the buffer.
function M.start(buffer, fingerprint, on_change)
  local is_over = false
  local function stop() is_over = true end
  local function report(changed)
    if is_over then return end
    stop()
    on_change(changed)
  end
  local function report_later(changed)
    return function()
      vim.schedule(function() report(changed) end)
      return true
    end
  end
  vim.api.nvim_buf_attach(buffer, false, {
    on_lines = report_later('the script'),
    on_reload = report_later('the script'),
    on_detach = report_later('the script may have'),
  })

  local function poll()
    if is_over or not vim.api.nvim_buf_is_loaded(buffer) then return end
    local client, started = request.client(buffer), vim.uv.now()
    if not client then return report('the script may have') end
    request.send(client, buffer, 'snout.fingerprint', request.for_run(buffer, {}), function(failure, now)
      local changed = not failure and what_changed(fingerprint, now)
      if changed then return report(changed) end
      vim.defer_fn(poll, math.max(POLL_MS, math.floor((vim.uv.now() - started) / POLL_SHARE)))
    end)
  end
  if fingerprint then vim.defer_fn(poll, POLL_MS) end
  return stop
end

return M
