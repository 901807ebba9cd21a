@echo off
rem Shared by the launchers for Windows. "call common.cmd MODULE FILE" sets hk_java and hk_jar, or exits with 2.
set "hk_java="
for %%j in (java.exe) do set "hk_java=%%~$PATH:j"
if defined JAVA_HOME set "hk_java=%JAVA_HOME:"=%\bin\java.exe"
if not exist "%hk_java%" goto no_java

set "hk_jar=%~dp0..\lib\%2"
if not exist "%hk_jar%" set "hk_jar=%~dp0..\%1\target\%2"
if exist "%hk_jar%" exit /b 0
>&2 echo halfkey: There is no %2. Unpack the whole archive, or build the checkout with Maven.
exit /b 2

:no_java
>&2 echo halfkey: Java was not found. Install Java 17 or later, and point JAVA_HOME at it.
exit /b 2
