"""A robot's file as the element of an SDF model, whatever its format."""

from copy import deepcopy
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring

from assist_common.errors import InputError
from assist_common.optional import require

MAX_BYTES = 5_000_000


def read_model(path: Path) -> Element:
    """Meshes are named by their absolute paths."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is over {MAX_BYTES // 10**6} MB; keep meshes in their own files")
        root = fromstring(_expanded(path) if path.suffix.lower() == ".xacro" else path.read_bytes())
    except (OSError, ParseError, ValueError, LookupError) as error:
        raise InputError(f"{error}; give an SDF, URDF or xacro file") from None
    model = _of_urdf(root) if root.tag == "robot" else root.find("model")
    if model is None:
        raise InputError("it has no <model> or <robot>; give one robot's file, not a world")
    if model.find("model") is not None or model.find("include") is not None:
        raise InputError("it includes another model; write it out as one, with `gz sdf -p`")
    for uri in model.iterfind("link/*/geometry/mesh/uri"):
        uri.text = str(_mesh((uri.text or "").strip(), path))
    return model


def _expanded(path: Path) -> str:
    xacro = require("xacro", "A xacro file")
    try:
        return str(xacro.process_file(str(path)).toxml())
    except Exception as error:  # It runs the file's expressions, which can raise anything.
        raise InputError(f"xacro cannot expand it ({error!s:.200}); mend it") from None


def _mesh(uri: str, path: Path) -> Path:
    """A package or a Gazebo model is looked for at or beside the folders that hold the file."""
    parts = urlsplit(uri)
    if parts.scheme in ("package", "model"):
        places = [folder / parts.netloc / parts.path.lstrip("/") for folder in path.parents]
    else:
        places = [path.parent / uri.removeprefix("file://")]
    if found := next(filter(Path.is_file, places), None):
        return found.resolve()
    raise InputError(f"its mesh {uri:.200} is not near it; give the mesh's path")


def _of_urdf(robot: Element) -> Element:
    model = Element("model")
    placing = {_link(joint, "child"): joint.get("name", "") for joint in robot.iterfind("joint")}
    colours = {each.get("name"): each.find("color") for each in robot.iterfind("material")}
    for source in robot.iterfind("link"):
        link = SubElement(model, "link", name=(name := source.get("name", "")))
        if name in placing:
            SubElement(link, "pose", relative_to=f"joint {placing[name]}")
        for part in source:
            _add_part(link, part, colours)
        for extension in (
            each for each in robot.iterfind("gazebo") if each.get("reference") == name
        ):
            _add_friction(link, extension)
    for source in robot.iterfind("joint"):
        joint = SubElement(model, "joint", source.attrib)
        _add_pose(joint, source).set("relative_to", _link(source, "parent"))
        for end in ("parent", "child"):
            SubElement(joint, end).text = _link(source, end)
        axis, given = SubElement(joint, "axis"), source.find("axis")
        SubElement(axis, "xyz").text = "1 0 0" if given is None else given.get("xyz")
        for each in source.iterfind("dynamics"):
            _add_values(axis, each)
        for each in source.iterfind("limit") if source.get("type") != "continuous" else ():
            _add_values(axis, each)
    return model


def _add_part(link: Element, source: Element, colours: dict[str | None, Element | None]) -> None:
    if source.tag not in ("inertial", "visual", "collision"):
        return
    _add_pose(part := SubElement(link, source.tag), source)
    for mass in source.iterfind("mass"):
        SubElement(part, "mass").text = mass.get("value")
    for inertia in source.iterfind("inertia"):
        _add_values(part, inertia)
    for shape in source.iterfind("geometry/*"):
        _add_values(SubElement(part, "geometry"), shape)
    for material in source.iterfind("material"):
        own = material.find("color")
        if (colour := colours.get(material.get("name")) if own is None else own) is not None:
            paint = SubElement(part, "material")
            for light in ("ambient", "diffuse"):
                SubElement(paint, light).text = colour.get("rgba")


def _add_friction(link: Element, extension: Element) -> None:
    ode = Element("ode")
    for theirs, ours in (("mu1", "mu"), ("mu2", "mu2"), ("fdir1", "fdir1")):
        for given in extension.iterfind(theirs):
            SubElement(ode, ours).text = given.get("value", given.text)
    for collision in link.iterfind("collision") if len(ode) else ():
        SubElement(SubElement(collision, "surface"), "friction").append(deepcopy(ode))


def _add_values(parent: Element, source: Element) -> None:
    """URDF's attributes are SDF's children."""
    element = SubElement(parent, source.tag)
    for name, value in sorted(source.items()):
        SubElement(element, "uri" if name == "filename" else name).text = value


def _add_pose(element: Element, source: Element) -> Element:
    origin = next(source.iterfind("origin"), Element("origin"))
    pose = SubElement(element, "pose")
    pose.text = f"{origin.get('xyz', '0 0 0')} {origin.get('rpy', '0 0 0')}"
    return pose


def _link(joint: Element, end: str) -> str:
    return next((each.get("link", "") for each in joint.iterfind(end)), "")
