-- Sends the server's commands, as docs/running.md and docs/testing.md describe them.

local answers = require('snout.answers')

local M = {}

local sent = 0

function M.client(buffer) return vim.lsp.get_clients({ name = 'snout', bufnr = buffer })[1] end

--- Adds the buffer's address to an argument, with the parameters and inputs that it has been given.
function M.for_run(buffer, argument)
  return vim.tbl_extend('error', argument, answers.of(buffer), { uri = vim.uri_from_bufnr(buffer) })
end

--- Gives a function that cancels the run and says whether it was under way. No callback is called after that.
function M.send(client, buffer, command, argument, on_end, on_progress)
  sent = sent + 1
  local token, is_over = on_progress and 'snout-run-' .. sent, false
  local listener = token
    and vim.api.nvim_create_autocmd('LspProgress', {
      callback = function(event)
        local params = event.data.params
        if params.token == token and params.value.message then on_progress(params.value.message) end
      end,
    })
  local function finish()
    if is_over then return false end
    is_over = true
    if listener then vim.api.nvim_del_autocmd(listener) end
    return true
  end

  local params = { command = command, arguments = { argument }, workDoneToken = token }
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
