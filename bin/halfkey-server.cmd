@echo off
rem Runs the halfkey-server command. HALFKEY_SERVER_JAVA_OPTS adds options for the JVM.
setlocal DisableDelayedExpansion
call "%~dp0common.cmd" server halfkey-server-cli.jar
if errorlevel 1 exit /b 2
"%hk_java%" %HALFKEY_SERVER_JAVA_OPTS% -jar "%hk_jar%" %*
exit /b %errorlevel%
