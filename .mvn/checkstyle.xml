<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is the formatter's job. These rules cover what it cannot see. -->
<module name="Checker">
  <property name="charset" value="UTF-8"/>
  <module name="BeforeExecutionExclusionFileFilter">
    <property name="fileNamePattern" value="module-info\.java$"/>
  </module>
  <module name="FileLength"><property name="max" value="400"/></module>
  <module name="SuppressWarningsFilter"/>
  <module name="TreeWalker">
    <module name="SuppressWarningsHolder"/>
    <module name="AvoidStarImport"/>
    <module name="UnusedImports"/>
    <module name="UnusedLocalVariable"/>
    <module name="NeedBraces"/>
    <module name="EmptyCatchBlock"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="StringLiteralEquality"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="OneTopLevelClass"/>
    <module name="ModifierOrder"/>
    <module name="TypeName"/>
    <module name="MethodName"/>
    <module name="MemberName"/>
    <module name="ParameterName"/>
    <module name="LocalVariableName"/>
    <module name="ConstantName"/>
    <module name="MethodLength"><property name="max" value="70"/></module>
    <module name="CyclomaticComplexity">
      <property name="max" value="16"/>
      <property name="switchBlockAsSingleDecisionPoint" value="true"/>
    </module>
    <module name="MissingJavadocType"/>
    <module name="RegexpSinglelineJava">
      <property name="id" value="silentLibrary"/>
      <property name="format" value="System\.(out|err|exit)\b"/>
      <property name="ignoreComments" value="true"/>
      <property name="message" value="Only probe-examples prints or exits."/>
    </module>
  </module>
  <module name="SuppressionSingleFilter">
    <property name="id" value="silentLibrary"/>
    <property name="files" value="probe-examples[\\/]src|src[\\/]test[\\/]"/>
  </module>
  <!-- After an uncaught exception, a job whose MPI the probe started has to end. -->
  <module name="SuppressionSingleFilter">
    <property name="id" value="silentLibrary"/>
    <property name="files" value="MpiLifecycle\.java"/>
  </module>
</module>
