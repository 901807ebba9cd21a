@echo off
rem Runs the halfkey command. HALFKEY_JAVA_OPTS adds options for the JVM.
setlocal DisableDelayedExpansion
call "%~dp0common.cmd" client halfkey-cli.jar
if errorlevel 1 exit /b 2
"%hk_java%" %HALFKEY_JAVA_OPTS% -jar "%hk_jar%" %*
exit /b %errorlevel%
