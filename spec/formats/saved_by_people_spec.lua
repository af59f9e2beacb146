-- Files as people's editors and exporters leave them.
local prowl = require "prowl"
local support = require "spec.formats.support"

local decode = prowl.zone.decode
local SAMPLES = { "ell.obj", "ell.format3.json", "ell.zone.json", "ell.gltf" }

local CHANGES = {
  ["a byte order mark"] = function(text) return "\239\187\191" .. text end,
  CRLF = function(text) return text:gsub("\n", "\r\n") end,
  ["CR alone"] = function(text) return text:gsub("\n", "\r") end,
  ["CR twice"] = function(text) return text:gsub("\n", "\r\r\n") end,
  ["tabs and indents"] = function(text) return text:gsub(" ", "\t"):gsub("\n", " \t\n  ") end,
  ["an end-of-file mark"] = function(text) return text .. "\26" end,
  ["UTF-16"] = function(text) return "\255\254" .. text:gsub("\n", "\r\n"):gsub(".", "%0\0") end,
  ["big-endian UTF-16"] = function(text) return "\254\255" .. text:gsub(".", "\0%0") end,
  exponents = function(text) return text:gsub("([ ,:])0%.50?", "%15.000E-001") end,
}

describe("a file", function()
  for name, change in pairs(CHANGES) do
    it("gives the clean result with " .. name, function()
      for _, sample in ipairs(SAMPLES) do
        local clean = support.read(sample)
        assert.equal(decode(clean):encode(), assert(decode((change(clean)))):encode())
      end
    end)
  end

  it("counts lines alike whatever ends them", function()
    for _, name in ipairs { "CRLF", "CR alone", "CR twice", "UTF-16" } do
      support.assert_refused("line 3:", (CHANGES[name] "v 0 0 0\n\nv 1\n"))
    end
  end)

  it("keeps a name that is not ASCII through UTF-16", function()
    local function wide(text) return (text:gsub(".", "%0\0")) end
    local text = "\255\254" .. wide "o " .. "\233\0\61\216\0\222" .. wide "\nv 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3"
    assert.is_truthy(decode(text, { node = "é\240\159\152\128" }))
  end)

  it("may be an OBJ with decimal commas, typeset minuses, no-break spaces and a second byte order mark", function()
    support.assert_ell(decode((support.read("ell.obj"):gsub("(%d)%.(%d)", "%1,%2"))))
    local zone = assert(decode "v \226\136\1461,5 0 0\n\239\187\191v\194\1600 0 2\nv 0 0 0\nf 1 2 3")
    assert.same({ -1.5, 1.5 }, { zone:info().min[1], zone:info().area })
  end)

  it("is refused as JSON with decimal commas", function()
    for _, sample in ipairs { "ell.zone.json", "ell.positions.json", "ell.lists.json", "ell.pair.json" } do
      support.assert_refused("decimal comma", (support.read(sample):gsub("0%.5", "0,5")))
    end
  end)

  it("never crashes Prowl when damaged", function()
    local random = require "spec.support.random"(11)
    local names = {
      "ell.obj",
      "ell.format3.json",
      "ell.interleaved.json",
      "ell.packed.gltf",
      "ell.glb",
      "tiles-32.bin",
      "saved-1.json",
    }
    for _, name in ipairs(names) do
      local clean, refusals = support.read(name), 0
      for _ = 1, 300 do
        local at = random.integer(1, #clean)
        local new = random.pick { "", "0", "9", "-", "\255", string.char(random.integer(0, 255)) }
        local zone, message = decode(clean:sub(1, at - 1) .. new .. clean:sub(at + 1), { force = true })
        if zone then assert(decode(zone:encode())) end
        refusals = refusals + (type(message) == "string" and 1 or 0)
      end
      assert.is_true(refusals > 0 and refusals < 300)
    end
  end)
end)

describe("a process whose locale has a decimal comma", function()
  local SOURCE = 'LC_NUMERIC\ndecimal_point "<U002C>"\nthousands_sep "<U002E>"\ngrouping 3\nEND LC_NUMERIC\n'
  local SCRIPT = [[
    local zone = require("prowl").zone
    local function run()
      local results = {}
      for _, name in ipairs(arg) do
        local loaded = assert(zone.load(name, { scale = 1 / 3 }))
        results[#results + 1] = assert(zone.decode(loaded:encode())):encode { format = "obj" }
      end
      for name in ("orthogonal.tmx isometric.tmj hexagonal-x.lua"):gmatch "%S+" do
        results[#results + 1] = assert(zone.from_tiled("spec/fixtures/tiled/drawn/" .. name)):encode()
      end
      results[#results + 1] = assert(require("prowl").level.load "data/manor.tmx").world:encode()
      return table.concat(results)
    end
    local expected = run()
    if not os.setlocale("comma", "numeric") then return io.write "no locale" end
    io.write(run() == expected and "same" or "different")
  ]]

  it("reads and writes the same #unix", function()
    local folder, files = support.scratch_folder "locale", require "prowl.files"
    local characters = { "<code_set_name> ASCII\n<escape_char> /\nCHARMAP" }
    for code = 0, 127 do
      characters[#characters + 1] = ("<U%04X> /x%02x"):format(code, code)
    end
    assert(files.write(folder .. "/characters", table.concat(characters, "\n") .. "\nEND CHARMAP\n"))
    assert(files.write(folder .. "/source", SOURCE))
    assert(files.write(folder .. "/script.lua", SCRIPT))
    os.execute(("cd %s && LD_PRELOAD= localedef -c -f ./characters -i ./source ./comma >log 2>&1"):format(folder))
    local samples = support.path(table.concat(SAMPLES, " " .. support.path ""))
    -- The C library itself leaks its copy of LOCPATH.
    local command = "ASAN_OPTIONS=detect_leaks=0 LOCPATH=%s %s %s/script.lua %s"
    local pipe = assert(io.popen(command:format(folder, arg[-1], folder, samples)))
    local outcome = pipe:read "*a"
    pipe:close()
    if outcome == "no locale" then return pending "localedef could not build a locale" end
    assert.equal("same", outcome)
  end)
end)

describe("a grid from a spreadsheet", function()
  local function rows(text) return table.concat(require("spec.building.helpers").rows(prowl.grid.decode(text)), "/") end

  it("keeps a last column, and rows, that are wholly empty", function()
    assert.equal(".#./#..", rows "0,1,\r\n1,0,\r\n")
    assert.equal("#.#/.../.#.", rows "1;;1\n;;\n;1;\n")
  end)

  it("takes the commas that end Tiled's rows for no cell", function() assert.equal(".#/#.", rows "0,1,\n1,0\n") end)
end)
