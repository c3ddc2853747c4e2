<library path=".">
  <class name="Operator" type="teleop_ui.qt.plugins.OperatorPlugin" base_class_type="rqt_gui_py::Plugin">
    <description>Take requests for help, and drive a rover or its arm.</description>
    <qtgui>
      <group>
        <label>Assist</label>
        <icon type="theme">folder</icon>
        <statustip>Panels for robots that ask people for help.</statustip>
      </group>
      <label>Operator</label>
      <icon type="theme">input-gaming</icon>
      <statustip>Take requests for help, and drive a rover or its arm.</statustip>
    </qtgui>
  </class>
  <class name="Supervisor" type="teleop_ui.qt.plugins.SupervisorPlugin" base_class_type="rqt_gui_py::Plugin">
    <description>Watch the rovers, the operators and the selector, and step in.</description>
    <qtgui>
      <group>
        <label>Assist</label>
        <icon type="theme">folder</icon>
        <statustip>Panels for robots that ask people for help.</statustip>
      </group>
      <label>Supervisor</label>
      <icon type="theme">utilities-system-monitor</icon>
      <statustip>Watch the rovers, the operators and the selector, and step in.</statustip>
    </qtgui>
  </class>
</library>
