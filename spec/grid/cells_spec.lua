local garbage = require "spec.support.garbage"
local prowl = require "prowl"
local raises = require "spec.support.raises"

local function picture(grid)
  local width, height = grid:size()
  local rows = {}
  for row = 1, height do
    rows[row] = ""
    for column = 1, width do
      local mark = grid:is_see_through(column, row) and "~" or "#"
      rows[row] = rows[row] .. (grid:is_blocked(column, row) and mark or ".")
    end
  end
  return table.concat(rows, "/")
end

local function decoded(text, options) return picture(assert(prowl.grid.decode(text, options))) end

local function refusal(text)
  local grid, message = prowl.grid.decode(text)
  assert.is_nil(grid)
  return message
end

describe("a grid", function()
  it("starts open, or blocked", function()
    assert.equal(".../...", picture(prowl.grid.new(3, 2)))
    assert.equal("###/###", picture(prowl.grid.new(3, 2, { blocked = true })))
    assert.equal("Grid(3 by 2)", tostring(prowl.grid.new(3, 2)))
  end)

  it("keeps what is set", function()
    local grid = prowl.grid.new(3, 1)
    grid:set_blocked(2, 1, true)
    grid:set_blocked(3, 1, true)
    grid:set_see_through(3, 1, true)
    grid:set_cost(1, 1, 0.1)
    assert.equal(".#~", picture(grid))
    assert.same({ 0.1, 1 }, { grid:cost(1, 1), grid:cost(2, 1) })
    assert.is_true(grid:is_blocked(0, 1) and grid:is_blocked(1, 2) and grid:is_blocked(-2 ^ 31, 2 ^ 31 - 1))
    assert.same({ nil, "outside" }, { grid:cost(4, 1) })
  end)

  it("converts between cells and the world", function()
    local grid = prowl.grid.new(4, 3, { cell_size = 16, origin = { -32, 8 } })
    assert.same({ -24, 16 }, { grid:to_world(1, 1) })
    assert.same({ 1, 1 }, { grid:to_cell(-32, 8) })
    assert.same({ 4, 3 }, { grid:to_cell { x = 31.9, y = 55.9 } })
    assert.same({ nil, "outside" }, { grid:to_cell(-32.1, 8) })
    assert.same({ nil, "outside" }, { grid:to_cell(1e15, 8) })
    assert.same({ -32, 8, 32, 56 }, { grid:bounds() })
    assert.equal(16, grid:cell_size())
    assert.same({ 1, 3 }, { prowl.grid.new(4, 3, { plane = "xz" }):to_cell { x = 0, y = 99, z = 2 } })
  end)

  it("names misuse", function()
    local grid = prowl.grid.new(3, 2)
    raises("'width' must be a whole number from 1 to 16384", function() prowl.grid.new(1e6, 1) end)
    raises("'cell_size'", function() prowl.grid.new(9, 9, { cell_size = 1e15 }) end)
    raises("'origin'", function() prowl.grid.new(9, 9, { origin = { 1e14, 0 } }) end)
    raises("cellsize", function() prowl.grid.new(1, 1, { cellsize = 2 }) end)
    raises("'row' must be a whole number from 1 to 2, got 3", function() grid:set_blocked(1, 3, true) end)
    raises("'on' must be true or false", function() grid:set_blocked(1, 1) end)
    raises("'column' must be a whole number", function() grid:is_blocked(1.5, 1) end)
    for _, cost in ipairs { 0, -1, 0 / 0, math.huge } do
      raises("'cost' must be a number from 0.001", function() grid:set_cost(1, 1, cost) end)
    end
  end)

  it("is ordinary at 4096 by 4096", function()
    local grid = prowl.grid.new(4096, 4096)
    for row = 1, 4095 do
      grid:set_blocked(2000, row, true)
    end
    assert.equal(4096, select(2, grid:find_cells(1999, 4000, 2001, 4000):point(97)))
    grid:set_blocked(2000, 4096, true)
    assert.same({ nil, "unreachable" }, { grid:find_cells(1, 1, 4096, 4096, { method = "astar" }) })
    assert.equal(1999, #grid:find_cells(1, 1, 4096, 1, { partial = true }))
    assert.is_true(grid:bytes() < 16e6)
  end)

  it("makes no garbage from frame to frame", function()
    local grid, goals = prowl.grid.new(40, 40), { { 3, 3 }, { 30, 9 } }
    local options = { into = grid:find_cells(1, 1, 2, 2), smooth = true }
    local aim, job = { into = grid:field(goals) }, grid:start_search(1, 1, 40, 30)
    local function frame(call)
      grid:set_blocked(20, 20, call % 2 == 0)
      grid:find_cells(1, 1, 40, 40, options)
      grid:find_path(0, 0, 39, 39, options)
      grid:to_cell(grid:to_world(2, 2))
      grid:field(goals, aim):direction(9, 9)
      grid:field(goals[1], aim):distance(9, 9)
      job:step(1)
      job:cell(1, 1)
    end
    assert.equal(0, garbage(frame))
  end)
end)

describe("prowl.grid.from_rows", function()
  it(
    "reads characters and numbers",
    function() assert.equal("####./.####", picture(prowl.grid.from_rows { "#@OT.", { 0, 1, -2, 0.5, 900 } })) end
  )

  it("takes a legend", function()
    local grid = prowl.grid.from_rows({ "#X█≈,", { 1, 2, 300, 4, 5 } }, {
      blocked = { "X█", 300 },
      see_through = { ["≈"] = true, [4] = true, [1] = false },
      costs = { [","] = 3, [5] = 0.5 },
    })
    assert.equal(".##~./..#~.", picture(grid))
    assert.same({ 3, 0.5, 1 }, { grid:cost(5, 1), grid:cost(5, 2), grid:cost(1, 1) })
    assert.equal(".#.", picture(prowl.grid.from_rows({ { 0, 1, 2 } }, { costs = { [2] = 5 } })))
  end)

  it("names a ragged row or a wrong cell", function()
    assert.same({ nil, "row 3 has 1 cells, but row 1 has 2" }, { prowl.grid.from_rows { "..", "..", "." } })
    assert.matches("this one has 0 by 0", select(2, prowl.grid.from_rows {}))
    raises("row 2, column 1 of 'rows' must be a number", function() prowl.grid.from_rows { { 0 }, { "#" } } end)
    raises("row 1 of 'rows' must be a string or a list", function() prowl.grid.from_rows { 0, 1 } end)
    raises("'blocked' must be", function() prowl.grid.from_rows({ "." }, { blocked = true }) end)
  end)
end)

describe("prowl.grid.decode", function()
  local MOVING_AI, PLAIN = "type octile\nheight 2\nwidth 4\nmap\n.G@O\nTSW.\n", "..##\n#...\n"
  local SAVINGS = {
    ["as it is"] = function(text) return text end,
    ["with Windows line ends"] = function(text) return (text:gsub("\n", "\r\n")) end,
    ["with old Mac line ends"] = function(text) return (text:gsub("\n", "\r")) end,
    ["with a byte order mark"] = function(text) return "\239\187\191" .. text end,
    ["in UTF-16"] = function(text) return "\255\254" .. text:gsub(".", "%0\0") end,
    ["with trailing blanks"] = function(text) return (text:gsub("\n", " \t \n")) end,
    ["with blank lines round it"] = function(text) return "\n" .. text .. "\n  \n" end,
    ["without a last line end"] = function(text) return text:sub(1, -2) end,
    ["ending in control-Z"] = function(text) return text .. "\26" end,
  }
  for name, save in pairs(SAVINGS) do
    it("reads a map " .. name, function()
      assert.equal("..##/#.~.", decoded(save(MOVING_AI)))
      assert.equal("..##/#...", decoded(save(PLAIN)))
      assert.equal("..##/#...", decoded(save "0,0,1,12\n1,0,0,0\n"))
    end)
  end

  it("reads numbers however they are separated", function()
    for _, text in ipairs { "0 1\n1 0", "0;1\n1;0", "0\t1\n1\t0", "0, 1,\n1, 0", '"0","1"\n"1","0"', "0;0,5\n1;0" } do
      assert.equal(".#/#.", decoded(text))
    end
    assert.equal(".#/#.", decoded "sep=;\n0;1.0E+00\n\n;\n1;0\n;\n")
    assert.equal(".#/#.", decoded("01\n10", { blocked = "1" }))
  end)

  it(
    "keeps spaces that are floor",
    function() assert.equal("#.##/#.../..../####", decoded "# ##\n#   \n    \n####  \n") end
  )

  it("names what is wrong", function()
    assert.equal("line 4: row 3 has 2 cells, but row 1 has 3", refusal "\n...\n...\n.. \n...")
    assert.equal("line 2: row 2 has 0 cells, but row 1 has 3", refusal "...\n\n...")
    assert.equal("line 2: row 2 has 3 cells, but row 1 has 2", refusal "0,0\n0,0,0")
    assert.equal("line 2: cell 2 of the row is not a number", refusal "0,0,0\n0,?,0")
    assert.equal("line 1: cell 2 of the row is not a number", refusal "0,x\n0,1")
    assert.equal("line 6: row 2 has 5 cells, but the header says 4", refusal((MOVING_AI:gsub("W", "WW"))))
    assert.equal("the map has 2 rows, but the header says 16000", refusal((MOVING_AI:gsub("2", "16000"))))
    assert.matches('line 3: a side must be .* got "1e9"', refusal((MOVING_AI:gsub("4", "1e9"))))
    assert.matches('"octile%-corner"', refusal((MOVING_AI:gsub("octile", "octile-corner"))))
    assert.matches("gives no width", refusal "type octile\nheight 1\nmap\n.")
    assert.matches("line 3: expected", refusal "type octile\nheight 1\n")
    assert.matches("no rows", refusal " \n")
    assert.matches("a tab", refusal "#\t#")
    assert.matches("from_tiled", refusal '{"width":3}')
    assert.matches("scenarios", refusal "version 1\n0\tarena.map")
    assert.matches("16384", refusal(("."):rep(16385)))
  end)

  it("survives every cut and damaged byte", function()
    for _, text in ipairs { MOVING_AI, "0,1;2 3\n-1,0,0,0\n", "█ █\n   \n" } do
      for i = 1, #text do
        for _, damage in ipairs { "", "\0", "\n", " ", "9", "\226", "," } do
          for _, rest in ipairs { "", text:sub(i + 1) } do
            local grid, message = prowl.grid.decode(text:sub(1, i - 1) .. damage .. rest)
            assert(grid and #picture(grid) > 0 or #message > 0)
          end
        end
      end
    end
  end)
end)

describe("prowl.grid.load", function()
  it("reads a file, and names it in a failure", function()
    local name = os.tmpname()
    finally(function() os.remove(name) end)
    local function write(text)
      local file = assert(io.open(name, "wb"))
      file:write(text)
      file:close()
    end
    write ".x\n"
    assert.equal(".#", picture(prowl.grid.load(name, { blocked = "x" })))
    write "..\n.\n"
    assert.same({ nil, name .. ": line 2: row 2 has 1 cells, but row 1 has 2" }, { prowl.grid.load(name) })
    assert.matches("^no/such%.map: ", select(2, prowl.grid.load "no/such.map"))
    raises("prowl.grid.load: 'cell_size' must be", function() prowl.grid.load(name, { cell_size = 0 }) end)
  end)
end)

describe("a map of nothing but 0 and 1", function()
  it("has its ones blocked, unless they are given another meaning", function()
    assert.is_true(prowl.grid.from_rows({ "010", "000" }):is_blocked(2, 1))
    assert.is_true(prowl.grid.decode("010\r\n000\r\n"):is_blocked(2, 1))
    assert.is_false(prowl.grid.from_rows({ "010", "00." }):is_blocked(2, 1))
    assert.is_false(prowl.grid.from_rows({ "010", "000" }, { blocked = "0" }):is_blocked(2, 1))
    assert.equal(3, prowl.grid.from_rows({ "010", "000" }, { costs = { ["1"] = 3 } }):cost(2, 1))
  end)
end)
