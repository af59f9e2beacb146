local assert = require "luassert"
local helpers = {}

-- A grid's cells as strings: "#" blocks, and "~" blocks movement alone.
function helpers.rows(grid, message)
  local columns, count = assert(grid, message):size()
  local rows = {}
  for row = 1, count do
    local cells = {}
    for column = 1, columns do
      cells[column] = grid:is_blocked(column, row) and (grid:is_see_through(column, row) and "~" or "#") or "."
    end
    rows[row] = table.concat(cells)
  end
  return rows
end

function helpers.area(zone, message) return assert(zone, message):info().area end

function helpers.refused(text, result, message)
  assert.is_nil(result)
  assert.matches(text, message, 1, true)
end

function helpers.read(path) return assert(require("prowl.files").read(path)) end

-- Gives what `use` makes of a file with this content.
function helpers.with_file(content, use)
  local path = os.tmpname()
  local file = assert(io.open(path, "wb"))
  file:write(content)
  file:close()
  local result, message = use(path)
  os.remove(path)
  return result, message
end

-- Replaces each value in a tree of tables with wrong ones in turn. `use` must give a result or a message.
function helpers.spoil(tree, use)
  local tables, refusals = { tree }, 0
  for _, owner in ipairs(tables) do
    local keys = {}
    for key in pairs(owner) do
      if type(key) ~= "number" or key <= 4 then keys[#keys + 1] = key end
    end
    for _, key in ipairs(keys) do
      local value = owner[key]
      if type(value) == "table" then tables[#tables + 1] = value end
      for _, wrong in ipairs { false, true, "x", -1, 0, 0.5, 1e9, 0 / 0, {}, { 1 }, io.stdout } do
        owner[key] = wrong
        local ok, result, message = pcall(use, tree)
        if not (ok and (result or type(message) == "string")) then
          error(("%s = %s: %s"):format(key, tostring(wrong), tostring(result)))
        end
        refusals = refusals + (result and 0 or 1)
      end
      owner[key] = value
    end
  end
  assert.is_true(refusals > 20)
end

return helpers
