-- Sends the server's commands, as docs/running.md and docs/testing.md describe them.

local answers = require('snout.answers')

local M = {}

local sent = 0
--- The `on_results` of each run that is under way, by its token.
local result_listeners = {}

function M.client(buffer) return vim.lsp.get_clients({ name = 'snout', bufnr = buffer })[1] end

--- The server reads most files from disk, and must be told which of them the user sees differently.
local function unsaved_files()
  return vim.tbl_map(function(info) return info.name end, vim.fn.getbufinfo({ bufmodified = 1 }))
end

--- Adds the buffer's address to an argument, with the parameters and inputs that it has been given.
function M.for_run(buffer, argument)
  local context = { uri = vim.uri_from_bufnr(buffer), unsaved = unsaved_files() }
  return vim.tbl_extend('error', argument, answers.of(buffer), context)
end

--- Handles `snout/partialResults`.
function M.receive_results(params)
  local on_results = result_listeners[params.token]
  if on_results then on_results(params.results) end
end

--- Gives a function that cancels the run and says whether it was under way. No callback is called after that.
--- `listener` may have `on_progress` and `on_results`.
function M.send(client, buffer, command, argument, on_end, listener)
  sent = sent + 1
  local token, is_over = 'snout-run-' .. sent, false
  local on_progress = listener and listener.on_progress
  local autocommand = on_progress
    and vim.api.nvim_create_autocmd('LspProgress', {
      callback = function(event)
        local params = event.data.params
        if params.token == token and params.value.message then on_progress(params.value.message) end
      end,
    })
  result_listeners[token] = listener and listener.on_results
  local function finish()
    if is_over then return false end
    is_over = true
    result_listeners[token] = nil
    if autocommand then vim.api.nvim_del_autocmd(autocommand) end
    return true
  end

  argument = vim.tbl_extend('force', argument, { partialResultToken = token })
  local params = { command = command, arguments = { argument }, workDoneToken = on_progress and token }
  local _, id = client:request('workspace/executeCommand', params, function(failure, answer)
    if finish() and vim.api.nvim_buf_is_loaded(buffer) then on_end(failure, answer) end
  end, buffer)
  return function()
    local was_running = finish()
    if was_running and id then client:cancel_request(id) end
    return was_running
  end
end

return M
