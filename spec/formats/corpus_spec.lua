local corpus = require "spec.support.corpus"
local prowl = require "prowl"

if not corpus.present then return pending "the corpus: PROWL_CORPUS is not set" end

describe("the corpus", function()
  -- The file, its area and how near that is known, its groups, and options.
  for _, case in ipairs {
    { "navmeshes/blender-level.nav.obj", 168.13, 0.005, 24 },
    { "navmeshes/level.nav.glb", 168.13, 0.005, 24 },
    { "navmeshes/level.nav.indexed.json", 168.13, 0.005, 24 },
    { "navmeshes/level.nav.nonindexed.json", 168.13, 0.005, 24 },
    { "navmeshes/level.nav.object.json", 168.13, 0.005, 24 },
    { "navmeshes/patroljs-level.nav.json", 168.13, 0.005, 24 },
    { "navmeshes/patroljs-level.zone.json", 168.13, 0.005, 24 },
    { "navmeshes/three-pathfinding-level.zone.json", 168.13, 0.005, 24 },
    { "navmeshes/all_tiles_navmesh.bin", 4008, 0.5, 33 },
    { "navmeshes/nav_test.solo.bin", 4002, 0.5, 17 },
    { "navmeshes/nav_test.solo.positions-indices.json", 4002, 0.5, 17 },
    { "navmeshes/nav_test.tiled.bin", 4003, 0.5, 24 },
    { "navmeshes/nav_test.tiled.positions-indices.json", 4003, 0.5, 24 },
    { "paths/ironharvest.obj", 35111.69, 0.005, 24 },
    { "paths/aurora.obj", 493772, 0, 143 },
    { "paths/arena.obj", 2054, 0, 1 },
    { "levels/godot-level_mesh.obj", 60.13, 0.005, 1 },
    { "syntax/Mesh_PrimitiveMode_04.gltf", 1, 0, 1, { up = "z" } },
    { "syntax/Mesh_PrimitiveMode_05.gltf", 1, 0, 1, { up = "z" } },
    { "syntax/cornell_box.obj", 13650, 0.005, 1, { node = "light" } },
    { "syntax/cube-vertexcol.obj", 4, 0, 1, { node = "top" } },
  } do
    it(case[1] .. " loads, and reads back from both saved forms", function()
      local zone = assert(prowl.zone.load(corpus.path(case[1]), case[5]))
      local saved = zone:encode()
      assert.is_true(saved == assert(prowl.zone.decode(saved)):encode())
      for _, each in ipairs { zone, (assert(prowl.zone.decode(zone:encode { format = "obj" }))) } do
        assert.near(case[2], each:info().area, case[3])
        assert.equal(case[4], each:info().groups)
      end
    end)
  end

  it("has an object that is moved 10 along x", function()
    local function left(name) return prowl.zone.load(corpus.path("navmeshes/level.nav." .. name)):info().min[1] end
    assert.near(10, left "object.json" - left "indexed.json", 1e-9)
  end)

  it("has a concave face with a hole, which is cut without overlap once it is laid flat", function()
    local text = assert(require("prowl.files").read(corpus.path "syntax/concave_polygon.obj"))
    local points, twice, last = {}, 0, nil
    for y, z in text:gmatch "\nv %S+ (%S+) (%S+)" do
      points[#points + 1] = { tonumber(y), tonumber(z) }
    end
    local face = text:match "\nf ([^\r\n]*)"
    for index in (face .. " " .. face:match "%S+"):gmatch "(%d+)%S*" do
      local point = points[tonumber(index)]
      twice, last = twice + (last and last[1] * point[2] - last[2] * point[1] or 0), point
    end
    local zone = assert(prowl.zone.decode((text:gsub("\nv (%S+) (%S+)", "\nv %2 %1"))))
    assert.near(math.abs(twice) / 2, zone:info().area, 1e-9)
  end)

  for name, cause in pairs {
    ["levels/patroljs-level.json"] = "prowl.zone.bake",
    ["levels/recast-nav_test.obj"] = "prowl.zone.bake",
    ["levels/recast-undulating.obj"] = "prowl.zone.bake",
    ["syntax/cornell_box.obj"] = "prowl.zone.bake",
    ["syntax/cube-vertexcol.obj"] = "prowl.zone.bake",
    ["syntax/concave_polygon.obj"] = "stands on edge",
    ["syntax/line-prim.obj"] = "no faces",
    ["syntax/tower-small.glb"] = "prowl.zone.bake",
    ["grids/arena.map"] = "prowl.grid.load",
    ["tiled/b64/map.json"] = "from_tiled",
    ["tiled/ortho.lua"] = "from_tiled",
    ["ldtk/SeparateLevelFiles.ldtk"] = "from_ldtk",
  } do
    it(
      name .. " is refused as a navmesh",
      function() assert.matches(cause, select(2, prowl.zone.load(corpus.path(name))), 1, true) end
    )
  end

  if pcall(require, "prowl_bake") then
    local AGENT = { radius = 0.6, height = 2, step = 0.9, cell_size = 0.3, cell_height = 0.2 }

    -- Recast's own areas, in one tile.
    for name, area in pairs {
      ["recast-nav_test.obj"] = 3997,
      ["patroljs-level.json"] = 27,
      ["recast-undulating.obj"] = 8796,
    } do
      it(
        name .. " bakes",
        function()
          assert.near(area, assert(prowl.zone.bake(corpus.path("levels/" .. name), AGENT)):info().area, area / 100)
        end
      )
    end
  end
end)
