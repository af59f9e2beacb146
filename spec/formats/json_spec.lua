local prowl = require "prowl"
local support = require "spec.formats.support"

local decode, edit, refused = prowl.zone.decode, support.edit, support.assert_refused

describe("a JSON mesh", function()
  for _, kind in ipairs { "format3", "indexed", "unindexed", "interleaved", "zone", "pair", "positions", "lists" } do
    it("loads as " .. kind, function() support.assert_ell(prowl.zone.load(support.path("ell." .. kind .. ".json"))) end)
  end

  it("cuts a format 3 quad as three.js does", function()
    local zone = assert(decode '{"vertices":[0,0,0, 0,1,2, 2,0,2, 2,1,0],"faces":[1,0,1,2,3]}')
    assert.same({ 1, 1, 1 }, { zone:nearest(1, 0, 1) })
  end)

  it("may hold typed arrays as JSON.stringify writes them", function()
    local text = '[{"0":0,"1":0,"2":0,"3":0,"4":0,"5":2,"6":2,"7":0,"8":0},{"0":0,"1":1,"2":2}]'
    assert.equal(2, assert(decode(text)):info().area)
  end)

  it("is 2D where its points are", function()
    local info = assert(decode '{"vertices":[[0,0],{"x":2,"y":0},[0,2]],"triangles":[0,1,2]}'):info()
    assert.same({ 2, 2 }, { info.dimensions, info.area })
  end)

  describe("of three.js objects", function()
    local scene = support.read "ell.object.json"

    it(
      "takes the transforms of a picked object's parents",
      function() support.assert_ell(decode(scene, { node = "ell" })) end
    )
    it("refuses parametric geometry by name", function() refused('object "crate": this BoxGeometry holds', scene) end)
    it("skips lines", function() refused('the object "route" has no faces', scene, { node = "route" }) end)

    it("repeats an instanced mesh", function()
      local instanced = '"InstancedMesh","count":2,"instanceMatrix":{"array":[%s,%s,%s]}'
      local at = "1,0,0,0, 0,1,0,0, 0,0,1,0, %d,0,0,1"
      local text = edit(scene, '"Mesh"', instanced:format(at:format(0), at:format(2), at:format(4)))
      assert.near(14, assert(decode(text, { node = "ell" })):info().max[1], 1e-9)
    end)
  end)

  for _, case in ipairs {
    { "format3", '"scale":2', '"scale":0', "'scale' must be a positive number" },
    { "format3", "0,2,5,3]", "0,2,5]", "faces[23]: the list ends within this face" },
    { "format3", "[43,0", "[43,6", "faces[0]: there is no vertex 6 among 6" },
    { "indexed", '"itemSize":3', '"itemSize":2', "data.attributes.position: 'itemSize' must be 3" },
    { "indexed", "[0,1,2,", "[0,1.5,2,", "data.index.array[1]: a vertex's index must be a whole number" },
    { "indexed", "[0,0.5,", "[0,null,", "array[1] must be a number" },
    { "indexed", '"position"', '"normal"', "'data.attributes.position' is missing" },
    { "interleaved", '"offset":2', '"offset":3', "leave no room for 3 numbers" },
    { "interleaved", '"buffer":"b"', '"buffer":"c"', "not in 'arrayBuffers'" },
    { "zone", '"vertexIds":[0,2,3]', '"vertexIds":[0,2]', "groups[0][1].vertexIds: a face must list 3" },
    { "zone", '"z":1', '"z":null', "vertices[1] must be a point of 3 numbers" },
    { "positions", "[0,0.5,0,", "[0,0.5,", "'positions' must hold 3 numbers a vertex, but has 17" },
    { "positions", "[0,1,2,", "[0,1,", "'indices' must hold 3 numbers a triangle, but has 11" },
    { "positions", '"indices"', '"index"', "no 'indices' or 'faces'" },
    { "positions", '"positions"', '"points"', "no mesh in this JSON" },
  } do
    it(
      "is refused with: " .. case[4],
      function() refused(case[4], edit(support.read("ell." .. case[1] .. ".json"), case[2], case[3])) end
    )
  end
end)

describe("malformed JSON", function()
  for message, text in pairs {
    ["line 2, column 5: not valid JSON at ']}'"] = '{"a":\n [1,]}',
    ["line 1, column 4: not valid JSON at '2]'"] = "[1 2]",
    ["line 1, column 2: not valid JSON at '// a'"] = "[// a\n1]",
    ["line 1, column 2: not valid JSON at 'NaN]'"] = "[NaN]",
    ["line 2, column 1: not valid JSON at '{}'"] = "{}\n{}",
    ["line 1: the JSON ends too soon"] = '{"a":[1,',
    ["line 1, column 1001"] = ("["):rep(100000),
    ["not a finite number"] = "[[0,1e999,0,0,0,1,1,0,0],[0,1,2]]",
  } do
    it("is refused with: " .. message, function() refused(message, text) end)
  end
end)

describe("a three.js BatchedMesh", function()
  it("is refused, and not left out", function() refused("BatchedMesh", '{"object":{"type":"BatchedMesh"}}') end)
end)

describe("a number in a file", function()
  local function height_in(format, spelled) return assert(decode(format:gsub("H", spelled) .. "")):info().max[2] end

  it("is the nearest double, in OBJ and JSON", function()
    local random = require "spec.support.random"(5)
    local cases = { "0.1", "1e-320", "2.2250738585072011e-308", "0.30000000000000004", "9007199254740993e-3", "0e999" }
    cases[#cases + 1] = "1.00000000000000011102230246251565404236316680908203125"
    cases[#cases + 1] = cases[#cases] .. ("0"):rep(900) .. "1"
    for _ = 1, 300 do
      local digits = { random.integer(1, 9), "." }
      for i = 3, random.integer(3, 45) do
        digits[i] = random.integer(0, 9)
      end
      cases[#cases + 1] = table.concat(digits) .. random.pick { "", "e" .. random.integer(-30, 12), "E+3" }
    end
    for _, spelled in ipairs(cases) do
      local wanted = #spelled > 900 and 1 + 2 ^ -52 or tonumber(spelled)
      assert.equal(wanted, height_in("v 0 H 0\nv 0 H 1\nv 1 H 0\nf 1 2 3", spelled))
      -- Upstream cJSON refuses a number of over 63 characters.
      if #spelled <= 63 then assert.equal(wanted, height_in("[[0,H,0,0,H,1,1,H,0],[0,1,2]]", spelled)) end
    end
  end)
end)
