-- Compiles the repository's tree-sitter grammar on first use, and gives Neovim its queries.

local config = require('snout.config')

local M = {}

local grammar = config.repository .. '/tree-sitter-pig'
local sources = { grammar .. '/src/parser.c', grammar .. '/src/scanner.c' }
--- The buffers that wait for the compiler.
local waiting = {}

--- Nil until a script is opened, and then `building`, `ready` or `failed`.
M.state = nil
M.problem = nil

local function read(path) return table.concat(vim.fn.readfile(path), '\n') end

--- It is named for its sources, so that an update of the plugin builds a new one.
local function library()
  local digest = vim.fn.sha256(table.concat(vim.tbl_map(read, sources)))
  return ('%s/snout/pig-%s.so'):format(vim.fn.stdpath('cache'), digest:sub(1, 16))
end

function M.compiler()
  local names = { vim.env.CC or 'cc', 'gcc', 'clang' }
  return vim.iter(names):find(function(name) return vim.fn.executable(name) == 1 end)
end

local function fail(problem)
  M.state, M.problem = 'failed', problem
  vim.notify('snout cannot build its parser for highlighting; see :checkhealth snout', vim.log.levels.WARN)
end

local function load(path)
  local ok, loaded, problem = pcall(vim.treesitter.language.add, 'pig', { path = path })
  if not (ok and loaded) then return fail(problem or loaded) end
  for name in vim.fs.dir(grammar .. '/queries') do
    -- `extends` keeps the user's own queries in force.
    vim.treesitter.query.set('pig', name:match('^[^.]+'), ';; extends\n' .. read(grammar .. '/queries/' .. name))
  end
  M.state = 'ready'
  vim.iter(waiting):filter(vim.api.nvim_buf_is_loaded):each(M.highlight)
end

local function build()
  M.state = 'building'
  if not vim.uv.fs_stat(sources[1]) then return fail('the grammar is not at ' .. grammar) end
  local path, compiler = library(), M.compiler()
  if vim.uv.fs_stat(path) then return load(path) end
  if not compiler then return fail('there is no C compiler on the PATH') end
  vim.fn.mkdir(vim.fs.dirname(path), 'p')
  -- Another Neovim must not load a library that is half written.
  local partial = ('%s.%d'):format(path, vim.uv.os_getpid())
  local command = { compiler, '-shared', '-O1', '-I', grammar .. '/src', '-o', partial, unpack(sources) }
  -- Clang refuses this flag on Windows.
  if vim.fn.has('win32') == 0 then table.insert(command, '-fPIC') end
  vim.system(
    command,
    { text = true },
    vim.schedule_wrap(function(done)
      if done.code ~= 0 then return fail(done.stderr) end
      vim.uv.fs_rename(partial, path)
      load(path)
    end)
  )
end

function M.highlight(buffer)
  if M.state == 'ready' then return vim.treesitter.start(buffer, 'pig') end
  table.insert(waiting, buffer)
  if not M.state then build() end
end

return M
